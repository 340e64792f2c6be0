"""`respell cluster language=CODE`."""

import shutil
from itertools import islice

import pytest

from respell.commands.main import main
from respell.text.files import write_text
from respell.text.frequencies import word_frequencies
from respell.text.pairs import read_pairs
from respell.variants.project import Project

HABITS = [("ij", "y"), ("aa", "ae"), ("ui", "uy"), ("en", "ẽ"), ("on", "õ")]


@pytest.fixture(scope="module")
def old_list(tmp_path_factory):
    """Common Dutch words, each with one spelling for every habit that fits it, or else as they are."""
    rows = {}
    for word, share in islice(word_frequencies("nl").items(), 700):
        for spelling in [word.replace(*habit) for habit in HABITS if habit[0] in word] or [word]:
            rows[spelling] = int(share * 30_000) + 2
    path = tmp_path_factory.mktemp("old") / "words.tsv"
    write_text(path, "".join(f"{word}\t{count}\n" for word, count in rows.items()))
    return path


@pytest.fixture(scope="module")
def first_run(old_list):
    main(["cluster", f"wordlist={old_list}", "language=nl", f"out={old_list.parent / 'run'}"])
    return old_list.parent / "run"


@pytest.fixture
def dutch(first_run, folder):
    shutil.copytree(first_run, folder.path)
    return folder


def targets(folder):
    return {pair.source: pair.target for pair in read_pairs(folder.path / "pairs.tsv")}


def test_a_modern_head_finds_its_old_spellings(first_run):
    assert sorted(Project(first_run).variants("Krijgen")) == ["krijgẽ", "krygen"]


def test_clusters_and_single_words_get_modern_forms_that_the_list_lacks(dutch):
    assert dutch.json("clusters.json")["krijgen"] == ["krijgẽ", "krygen"]
    assert ("krygen", "krijgen") in map(tuple, dutch.table("clusters.tsv", "token", "head"))
    expected = {"krygen": "krijgen", "huys": "huis", "maer": "maar", "zõder": "zonder", "het": "het"}
    assert expected.items() <= targets(dutch).items()


def test_later_rounds_keep_the_forms_and_a_chosen_head(dutch, capsys):
    project = Project(dutch.path)
    project.merge(["krijgẽ", "krygen"])
    project.choose_head("krygen")
    project.answer("maer", "naer", "UNREL")
    project.retrain()
    dutch.run()
    logged = capsys.readouterr().err
    assert "words: up to date" in logged
    assert "modern forms" not in logged
    assert {"krijgẽ": "krygen", "krygen": "krygen", "maer": "maar"}.items() <= targets(dutch).items()


def test_the_language_can_be_taken_away(dutch):
    assert targets(dutch.run("language=null"))["huys"] == "huys"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("language=lij", "as mono=FILE"),
        ("language=fi", "words.tsv is not in the language of language=fi; it looks like language=nl"),
        ("mono=absent.txt", "absent.txt"),
    ],
)
def test_modern_words_that_do_not_fit_leave_the_run_as_it_was(dutch, setting, message):
    assert message in dutch.error(setting)
    Project(dutch.path).retrain()
    assert targets(dutch)["huys"] == "huis"
