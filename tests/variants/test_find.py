import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.commands.main import main
from respell.variants.clustering.synonyms import search_pattern
from respell.variants.project import Project


def find(capsys, folder, *arguments):
    capsys.readouterr()
    main(["find", str(folder.path), *arguments])
    return capsys.readouterr().out


def test_variants_come_with_their_lines_and_a_pattern(demo, capsys):
    shown = find(capsys, demo, "HUIJS")
    assert all(text in shown for text in ("huijs (2)", "[huijs]", "[huys]", r"Pattern: \b(huijs|huys)\b"))
    assert len(find(capsys, demo, "huys", "--all").splitlines()) == 4
    assert find(capsys, demo, "schipper", "--pattern") == "\\b(schipper)\\b\n"


def test_a_missing_word_is_explained(demo, capsys):
    rare = next(each.text for each in Project(demo.path).find_left_out("e") if "once" in each.reason)
    for word, cause in ((rare, "occurs only once"), ("huis", "the nearest are .*huys")):
        with pytest.raises(SystemExit, match=cause):
            find(capsys, demo, word)


@given(st.sets(st.text("abé'.(|\\", min_size=1, max_size=4), min_size=1, max_size=4))
def test_a_pattern_finds_its_words_and_no_others(words):
    pattern = re.compile(search_pattern(words))
    assert all(pattern.fullmatch(word) and pattern.fullmatch(word.replace("'", "’")) for word in words)
    assert not any(pattern.search(f"x{word}x") for word in words if word.isalpha())


def test_clusters_go_out_as_synonyms(folder, tmp_path):
    (tmp_path / "words.txt").write_text("#a\nb,c\nd=>e\n")
    folder.run(f"wordlist={tmp_path / 'words.txt'}")
    project = Project(folder.path)
    project.merge(["#a", "b,c", "d=>e"])
    project.choose_head("b,c")
    project.write_clusters()
    rule = r"b\,c, \#a, d\=>e"
    assert (folder.path / "synonyms.txt").read_text() == f"{rule}\n"
    assert folder.json("synonyms.json") == {"synonyms_set": [{"id": "cluster_1", "synonyms": rule}]}


def test_elements_can_be_skipped_and_included(folder, tmp_path):
    def words(*arguments):
        return {word for (word,) in folder.run(*arguments, "step=words").table("wordlist.tsv", "token")}

    body = "<p>one two <note>remark</note> <persName>anna</persName></p><stage>exit</stage><fw>catch</fw>"
    (tmp_path / "play.xml").write_text(f"<TEI><text><body>{body}</body></text></TEI>")
    assert words(f"corpus={tmp_path / 'play.xml'}", "words.min_frequency=1") == {"one", "two", "anna", "exit"}
    assert words("skip=[stage,persName]", "include=note") == words() == {"one", "two", "remark"}
    assert words("skip=[]", "include=fw") == {"one", "two", "anna", "exit", "catch"}
