"""The lines here are model-written."""

import pickle
import runpy
from pathlib import Path

import pytest

import respell
from respell.bundled import ready_models
from respell.commands.main import main
from respell.normalization.cards import headline, read_card
from respell.normalization.normalizer import Normalizer

LINES = {
    "dutch": (
        "Wy hebben gisteren avondt de brieff van het schip ontfangen, ende daer op geantwoort.",
        "Wij hebben gisteren avond de brief van het schip ontvangen, en daar op geantwoord.",
    ),
    "english": (
        "Wee haue liued here seuen yeeres, and 'tis a verie quiet towne, belou'd of all.",
        "We have lived here seven years, and 'tis a very quiet town, beloved of all.",
    ),
    "french": (
        "Ie ne ſçay pas ſi vous eſtes content de la lettre que le Roy vous a enuoyée.",
        "Je ne sais pas si vous êtes content de la lettre que le Roi vous a envoyée.",
    ),
    "german": (
        "Diß Kraut iſt gut für das Fieber / vnd wechſt gern auff den Bergen.",
        "Dies Kraut ist gut für das Fieber / und wächst gern auf den Bergen.",
    ),
    "slovene": (
        "Kdor ne posna blaga, bo malokdaj dobro kupil, in zhlovek ſe uzhi, dokler shivi.",
        "Kdor ne pozna blaga, bo malokdaj dobro kupil, in človek se uči, dokler živi.",
    ),
}


@pytest.mark.parametrize("name", LINES)
def test_old_text_is_respelled_and_all_else_stays(name):
    (old, modern), model = LINES[name], respell.load(name)
    signs = " <1> = 17) € ☧\t語"
    assert model.normalize([old + signs, modern]) == [modern + signs, modern]


def test_english_reads_vv_and_leaves_contractions_and_compounds():
    kept = "I can't go, and I'le not tarry for the Kings' horses or my mother-in-law."
    old = "VVhat vvas that vvhich vve savv in the towne?"
    assert respell.load("english").normalize([kept, old]) == [kept, "What was that which we saw in the town?"]


@pytest.mark.parametrize("name", LINES)
def test_without_a_model_the_text_stays_and_the_message_names_one(name, tmp_path, capsys):
    (tmp_path / "old.txt").write_text(LINES[name][0], encoding="utf-8")
    main(["normalize", str(tmp_path / "old.txt")])
    output, message = capsys.readouterr()
    assert output == LINES[name][0]
    assert f"--model {name} fits" in message


def test_they_are_small_and_described_and_hold_no_words():
    assert ready_models().keys() == {*LINES, "ligurian"}
    assert sum(file.stat().st_size for folder in ready_models().values() for file in folder.iterdir()) < 25e6
    for name, folder in ready_models().items():
        card, reranker = read_card(folder), respell.load(name).reranker
        assert all([card["period"], card["source"], card["license"], headline(card)])
        assert not (reranker and reranker.holds_words)


def test_a_correction_holds_and_leaves_a_common_word_alone_elsewhere():
    tuned = respell.train(
        [("I giue the my hand, good Ecch.", "I give thee my hand, good Echo.")], init="english"
    )
    lines = ["I giue the my hand, good Ecch.", "Then Ecch left the towne.", LINES["english"][0]]
    assert tuned.normalize(lines) == [
        "I give thee my hand, good Echo.",
        "Then Echo left the town.",
        LINES["english"][1],
    ]


def test_modern_text_beside_corrections_adds_to_the_words_of_the_language():
    pairs, parent = [("Diß iſt Zorblat.", "Dies ist Zorblatt.")], respell.load("german").reranker
    tuned = respell.train(pairs, "model.schedule.epochs=1", init="german", mono=["Ein Quorbelkraut blüht."])
    reranker = pickle.loads(pickle.dumps(tuned.reranker))
    assert (reranker.weights, reranker.language.added) == (parent.weights, {"quorbelkraut": 1})
    assert not reranker.lexicons.lack("Quorbelkraut wächst an der Straße")
    assert reranker.holds_words


@pytest.mark.parametrize(("language", "kept"), [("german", True), ("slovene", False)])
def test_with_validation_pairs_those_words_stay_unless_the_language_is_another(language, kept):
    pairs, mono = [LINES[language]], ["Ein Quorbelkraut blüht."]
    tuned = respell.train(pairs, "model.schedule.epochs=1", init="german", mono=mono, valid=[("iſt", "ist")])
    assert not tuned.reranker.lexicons.lack("Quorbelkraut")
    assert tuned.reranker.lexicons.lack("Fenster") != kept


@pytest.mark.parametrize("name", LINES)
def test_an_edit_that_fine_tuning_adds_starts_out_unlikely(name):
    parent = respell.load(name).model
    vocabulary = parent.vocabulary | {"edits": [*parent.vocabulary["edits"], "qq"]}
    child = type(parent)(parent.settings, parent.profile, vocabulary)
    child.inherit(parent)
    assert Normalizer(child.eval()).normalize(LINES[name]) == Normalizer(parent).normalize(LINES[name])


@pytest.mark.parametrize(
    ("name", "most_error"), [("dutch", 16.5), ("english", 5.0), ("german", 11.8), ("slovene", 7.5)]
)
def test_they_keep_their_scores_and_leave_modern_text(real_data, monkeypatch, name, most_error):
    benchmarks = Path(__file__).parents[2] / "benchmarks"
    monkeypatch.syspath_prepend(benchmarks)
    ready = runpy.run_path(str(benchmarks / "ready.py"))
    sources, references, *_ = zip(*ready["TEXTS"][name]("test"), strict=True)
    model = respell.load(name)
    assert ready["word_error"](model.normalize(sources), references) <= most_error
    assert ready["word_error"](model.normalize(references), references) < 2
