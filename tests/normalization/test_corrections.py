"""Corrections come back, whatever the network has learned."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import respell
from respell.errors import RespellError
from respell.normalization.corrections import Corrections
from respell.normalization.data.named import Splits
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.corrections import learn_corrections, spreading_harms
from respell.normalization.training.rehearsal import restrain
from respell.text.pairs import Pair, write_pairs
from respell.text.rules import Rules
from respell.text.spans import texts

LETTER = {
    "I my selfe saw ye svn wch left.": "I myself saw the sun which left.",
    "Yovr Matie shalbe drie & easie": "Your Majesty shall be dry and easy",
    "the the tree, and xx li. left": "the tree; and 20 pounds left",
    "Sir Phvrie can not rvn": "Sir Phvrie cannot run",
}


@pytest.fixture(scope="module")
def parent(toy_model):
    return respell.load(toy_model)


def corrected(parent, *generations):
    """The same network with a table, so that the table alone is tested."""
    for pairs in generations:
        tuned = Normalizer(parent.model, parent.reranker, languages=parent.languages)
        pairs = pairs.items() if isinstance(pairs, dict) else pairs
        tuned.corrections = learn_corrections([Pair(*pair) for pair in pairs], parent, tuned)
        parent = tuned
    return parent


def test_one_line_is_enough_and_outlasts_later_fine_tunings(train, toy_model, toy_pairs, tmp_path):
    start, lines = toy_model, [*LETTER.items()][:3]
    for number, pair in enumerate(lines):
        write_pairs(tmp_path / "line.tsv", [Pair(*pair)])
        train(tmp_path / str(number), f"init={start}", f"data.train={tmp_path / 'line.tsv'}")
        start = tmp_path / str(number)
    tuned = pickle.loads(pickle.dumps(respell.load(start)))
    assert tuned.normalize([source for source, _ in lines]) == [target for _, target in lines]
    assert tuned.normalize(["Wch ladie shalbe my selfe?"]) == ["Which lady shall be myself?"]
    others = [pair.source for pair in toy_pairs]
    assert tuned.normalize(others) == respell.load(toy_model).normalize(others)

    (start / "model" / "corrections.json").write_text("{}")
    with pytest.raises(RespellError, match=r"corrections\.json: damaged"):
        respell.load(start)
    train(start, "overwrite=true", "trainer.max_epochs=1")
    assert "corrections.json" not in json.loads((start / "model" / "config.json").read_text())["crc32"]
    assert not (start / "model" / "corrections.json").exists()


def test_a_network_that_has_drifted_is_taken_back(parent, toy_pairs):
    tuned = pickle.loads(pickle.dumps(parent))
    tuned.model.load_stored({name: -weights for name, weights in parent.model.stored_state().items()})
    lines = ["phvrn dvlt svnie trvph lvndie", "phalt rvst phlvn seasie"]
    assert tuned.normalize(lines) != parent.normalize(lines)
    restrain(tuned, parent, toy_pairs, seed=0)
    assert tuned.normalize(lines) == parent.normalize(lines)


def test_corrections_hold_inside_other_text_and_keep_its_layout(parent):
    tuned = corrected(parent, LETTER)
    assert tuned.normalize([" ".join(LETTER)]) == [" ".join(LETTER.values())]
    assert tuned.normalize(["\t".join(LETTER) + "\r\n"]) == ["\t".join(LETTER.values()) + "\r\n"]
    assert "\n" in tuned.normalize(["can\nnot"])[0]


@pytest.mark.parametrize(
    ("correction", "line", "expected"),
    [
        (("a wch svn", "a which sun"), "(Wch), WCH wch.", "(Which), WHICH which."),
        (("Wch svn", "Which sun"), "the wch tree", "the which tree"),
        (("a wch. svn", "a which sun"), "the wch. tree", "the which tree"),
        (("a can not rvn", "a cannot run"), "Can not, sea", "Cannot, sea"),
        (("a Phvn rvn", "a Phvn run"), "the Phvn and phvn sea", "the Phvn and fun sea"),
        (("a Qveene rvn", "a queen run"), "Qveene and Qveene", "Queen and queen"),
        # What belongs to one place stays there.
        (("a wch svn", "a which, sun"), "the wch tree", "the which tree"),
        (("sea. wch svn", "sea. Which sun"), "the wch tree", "the which tree"),
        (("a svn the sea", "a sun thee sea"), "rvn the tree", "run the tree"),
        (("a lst svn", "a lst under sun"), "the lst tree", "the lst tree"),
    ],
)
def test_a_spelling_carries_over(parent, correction, line, expected):
    assert corrected(parent, [correction]).normalize([line]) == [expected]


def test_two_contexts_keep_two_spellings_and_the_later_correction_wins(parent):
    first = {"rvn ye svn sea": "run the sun sea", "and wch tree": "and wich tree"}
    second = [("easie ye phlie far", "easy you fly far"), ("and wch tree", "and witch tree")]
    tuned = corrected(parent, first, [*second, ("and wch tree", "and which tree")], {"a b": "a c"})
    assert tuned.normalize(["rvn ye svn sea easie ye phlie far", "and wch tree", "a wch a ye a"]) == [
        "run the sun sea easy you fly far",
        "and which tree",
        "a which a you a",
    ]


@pytest.mark.parametrize(("elsewhere", "harms"), [("the wch tree", True), ("the which tree", False)])
def test_validation_pairs_tell_a_slip_from_a_correction(parent, elsewhere, harms):
    train, valid = [Pair("a wch svn", "a which sun")], [Pair("the wch tree", elsewhere)]
    assert spreading_harms(Splits(train, valid, given=train + valid), parent, parent) == harms


def test_pairs_that_do_not_spread_keep_to_their_context_in_later_fine_tunings(parent):
    first = corrected(parent, {"a lst svn": "a last sun"})
    tuned = Normalizer(parent.model, parent.reranker)
    tuned.corrections = learn_corrections([Pair("a wch svn", "a which sun")], first, tuned, spreads=False)
    tuned.corrections = Corrections.from_bytes(tuned.corrections.to_bytes())
    for model in (tuned, corrected(tuned, {"a b": "a c"})):
        assert model.normalize(["rvn a wch svn", "the wch lst tree"]) == [
            "run a which sun",
            "the wch last tree",
        ]


def test_a_word_that_joins_several_others_joins_any(parent):
    joins = {"a my selfe rvn": "a myself run", "him selfe, far": "himself, far"}
    assert corrected(parent, joins).normalize(["selfe. Svn selfe, selfe"]) == ["self. Sunself, self"]
    apart = corrected(parent, joins, {"the selfe sea": "the self sea"})
    assert apart.normalize(["svn selfe"])[0].startswith("sun ")


def test_words_that_were_left_apart_stay_apart(parent):
    lines = {
        "a to day rvn": "a today run",
        "the to day sea": "the today sea",
        "far to day and": "far to day and",
    }
    assert corrected(parent, lines).normalize([" ".join(lines)]) == [" ".join(lines.values())]


def test_in_another_language_only_a_corrected_context_holds(parent):
    tuned = corrected(parent, {"sic qe erat": "sic quae erat"})
    lines = ["sic qe erat", "et sic qe erat in", "ita qe nunc"]
    analyses = tuned.analyze(lines, [[(0, len(line))] for line in lines])
    assert [each.target for each in analyses] == ["sic quae erat", "et sic quae erat in", "ita qe nunc"]


def test_rules_outrank_corrections_and_the_models_word_stays_on_offer(parent):
    tuned = corrected(parent, {"a svn wch": "a son which"})
    tuned.rules = Rules(keep=["wch"], threshold=0.99)
    (analysis,) = tuned.analyze(["a svn wch"])
    word = analysis.words[1]
    assert (analysis.target, word.confidence, word.alternatives[0].text) == ("a son wch", 1, "sun")


WORDS = st.lists(st.text("svnSa.,&1é", min_size=1, max_size=4), min_size=1, max_size=5).map(" ".join)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4, unique_by=lambda pair: pair[0]), WORDS)
def test_any_pairs_come_back(parent, pairs, other):
    tuned = corrected(parent, pairs)
    sources, targets = map(list, zip(*pairs, strict=True))
    assert tuned.normalize(sources) == targets
    (analysis,) = tuned.analyze([" ".join([other, *sources])])
    assert " ".join(texts(analysis, word)[1] for word in analysis.words) == analysis.target
