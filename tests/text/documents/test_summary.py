import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from respell.text.documents.rewrite import normalize_documents
from respell.text.rule_lists import read_keep_list, read_replacements
from respell.text.rules import Rules
from respell.text.rules_alone import RulesAlone
from respell.text.summary import HEADER
from respell.text.tables import Column, read_table, write_table

LETTER = "Vnd (vnd) so, d'vnd zu sammen\nsoltu seyn, Ge-\nſchicht vnd seyn\n"
NORMAL = "Und (und) so, d'und zusammen\nsollst du sein, Ge-\nschichte und sein\n"


def rows_of(name):
    return [list(row.cells) for row in read_table(Path(name), list(map(Column, HEADER)))]


def edit(name, **targets):
    write_table(
        Path(name), HEADER, ([row[0], targets.get(row[0], row[1]), *row[2:]] for row in rows_of(name))
    )


@pytest.fixture
def summarized(normalize):
    def run(name):
        Path("a.txt").write_text(LETTER)
        assert normalize("a.txt", "--summary", name) == NORMAL
        return name

    return run


def test_changes_are_counted_by_word(summarized):
    rows = rows_of(summarized("changes.tsv"))
    assert [row[:4] for row in rows] == [
        ["vnd", "und", "4", "4"],
        ["seyn", "sein", "2", "2"],
        ["Geſchicht", "Geschichte", "1", "1"],
        ["soltu", "sollst du", "1", "1"],
        ["zu sammen", "zusammen", "1", "1"],
    ]
    assert rows[1][4:] == ["0.795", "soltu seyn, Geſchicht vnd seyn", "a.txt", "2", "sein"]


@pytest.mark.parametrize("name", ["changes.xlsx", "changes.csv", "changes.tsv"])
def test_a_summary_is_given_back(normalize, summarized, name):
    assert normalize("a.txt", "-m", "none", "--replace", summarized(name)) == NORMAL
    assert normalize("a.txt", "--keep", name) == LETTER
    edit(name, vnd="unde", seyn="")
    expected = NORMAL.replace("nd", "nde").replace("sein", "seyn")
    assert normalize("a.txt", "--replace", name) == expected


def test_a_change_that_depends_on_the_sentence_is_not_forced(tmp_path):
    (tmp_path / "a.txt").write_text("il a, a b, a c, ou x, ou y, ou z, -er")
    model = RulesAlone(Rules(replace={"a": "à", "ou": "où", "-er": "=r"}, patterns=["il a", "ou [xy]"]))
    name = tmp_path / "changes.csv"
    normalize_documents(model, [(tmp_path / "a.txt", tmp_path / "b.txt")], summary=name)
    assert [row[:4] for row in rows_of(name)][::2] == [["a", "à", "2", "3"], ["ou", "où", "1", "3"]]
    assert read_replacements([name]) == {"-er": "=r"}
    assert read_replacements([name], with_model=False) == {"-er": "=r", "a": "à"}
    edit(name, ou="oú")
    assert read_replacements([name]) == {"-er": "=r", "ou": "oú"}


def test_an_edit_settles_a_word_with_several_rows(tmp_path):
    rows = [("das", "dass", 3, 4, *[""] * 4, "dass"), ("das", "daß", 1, 4, *[""] * 4, "des")]
    write_table(tmp_path / "a.xlsx", HEADER, [*rows, ("added", "new")])
    assert read_replacements([tmp_path / "a.xlsx"], with_model=False) == {"das": "daß", "added": "new"}


def test_a_row_that_was_not_edited_gives_way_to_the_editor(normalize):
    Path("a.txt").write_text("eſtre, peut-eſtre, Eſtre; vn ſoir")
    changes = {"eſtre": "être", "peut-eſtre": "peut-être", "Eſtre": "Etre", "vn": "un", "ſoir": "soir"}
    write_table(Path("a.tsv"), HEADER, [(*pair, 1, 1, *[""] * 4, pair[1]) for pair in changes.items()])
    edit("a.tsv", **{"eſtre": "estre"})
    Path("keep.txt").write_text("vn\n")
    Path("own.tsv").write_text("source\ttarget\ttag\nſoir\tsoyr\tsuggested\n")
    lists = ["--keep", "keep.txt", "--replace", "own.tsv", "--replace", "a.tsv"]
    assert normalize("a.txt", "-m", "none", *lists) == "estre, peut-estre, Estre; vn soyr"


def test_a_changed_apostrophe_has_a_row_apart_from_its_words(tmp_path):
    (tmp_path / "a.txt").write_text("auec d'auec l'eau liu'd")
    changes = {"auec": "avec", "d'auec": "d’avec", "l'eau": "l’eau", "liu'd": "lived"}
    name = tmp_path / "changes.tsv"
    normalize_documents(
        RulesAlone(Rules(replace=changes)), [(tmp_path / "a.txt", tmp_path / "b.txt")], summary=name
    )
    assert [row[:4] for row in rows_of(name)] == [
        ["'", "’", "2", "3"],
        ["auec", "avec", "2", "2"],
        ["liu'd", "lived", "1", "1"],
    ]


def test_columns_can_be_deleted(tmp_path):
    (tmp_path / "a.csv").write_text("source;count;example\nvnd;2;so vnd, so\n")
    assert read_keep_list(tmp_path / "a.csv") == ["vnd"]


def test_a_summary_without_rows_is_no_row_of_words(tmp_path):
    write_table(tmp_path / "a.csv", HEADER, [])
    assert read_keep_list(tmp_path / "a.csv") == []
    (tmp_path / "a.csv").write_text("source, river, line\n")
    assert read_keep_list(tmp_path / "a.csv") == ["source", "river", "line"]


@given(st.lists(st.sampled_from([*"-'\",.=\n   ", "vnd", "Vnd", "zu sammen", "soltu", "etc", "ſo", "so"])))
@example(pieces=['"', "etc", "-"])
def test_keeping_a_whole_summary_undoes_every_change(tmp_path_factory, dictionary, pieces):
    old, new, name = (tmp_path_factory.getbasetemp() / each for each in ("old.txt", "new.txt", "kept.tsv"))
    old.write_text("".join(pieces))
    normalize_documents(dictionary(), [(old, new)], summary=name)
    normalize_documents(dictionary(rules=Rules(read_keep_list(name))), [(old, new)])
    assert new.read_text() == old.read_text()


def test_a_summary_overwrites_nothing(normalize, summarized):
    with pytest.raises(SystemExit, match="exists already"):
        normalize("a.txt", "--summary", summarized("changes.tsv"))
    with pytest.raises(SystemExit, match="is an input"):
        normalize("a.txt", "--replace", "changes.tsv", "--summary", "changes.tsv", "--force")
    with pytest.raises(SystemExit, match="must end in"):
        normalize("a.txt", "--summary", "changes.ods")


@pytest.mark.parametrize("name", ["out.xlsx", "out.DOCX", "out.csv.gz"])
def test_a_result_gets_no_name_that_its_program_could_not_open(normalize, name):
    Path("a.csv").write_text("text\nvnd\n")
    with pytest.raises(SystemExit, match=f"{name}: cannot write"):
        normalize("a.csv", "-o", name)
    assert not Path(name).exists()


def test_rules_alone_need_no_torch(tmp_path):
    (tmp_path / "rules.tsv").write_text("vnd\tund\n")
    script = "import sys, respell.commands.main as m; m.main(); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", script, "normalize", "--model", "none", "--replace", "rules.tsv"]
    result = subprocess.run(
        command, input="Vnd ſo  vnd.\n".encode(), capture_output=True, cwd=tmp_path, check=True
    )
    assert result.stdout.decode() == "Und ſo  und.\n"


def test_an_example_shows_a_gap(normalize):
    Path("a.xml").write_text("<p>vnd s<gap/>yn</p>")
    normalize("a.xml", "--summary", "changes.tsv")
    assert [row[5] for row in rows_of("changes.tsv")] == ["vnd s[…]yn"]
