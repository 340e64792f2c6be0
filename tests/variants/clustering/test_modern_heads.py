import numpy as np
import pytest

from respell.variants.candidates.pairs import NO_PAIRS, pack, spell
from respell.variants.clustering import exports
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.features.modern import ModernForms
from respell.variants.labels.store import LabelStore
from respell.variants.settings import ClusterSettings
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.snapshot import Snapshot

FORMS = {
    "huys": {"huis": 0.95},
    "vnd": {"und": 0.95},
    "huijs": {"huis": 0.6, "huijs": 0.3},
    "und": {"und": 0.95},
    "Maent": {"maand": 0.95},
    "Gent": {"gent": 0.6},
    "wyf": {"wijf": 0.5, "wyf": 0.1},
}
VOCABULARY = Vocabulary(list(FORMS), np.array([90, 80, 7, 6, 5, 4, 3]))
MODERN = ModernForms.of(VOCABULARY.words, list(FORMS.values()))
USUAL = {"huys": "huis", "vnd": "und", "Maent": "Maand"}


def entries(folder, labels, head=None):
    store = LabelStore(folder)
    store.add(labels, "test")
    if head:
        store.add({}, "test", "head", [[head]])
    PairScores(VOCABULARY, pack([0, 1], [2, 3]), np.array([0.9, 0.9]), NO_PAIRS, modern=MODERN).save(folder)
    settings = ClusterSettings("average", 0.4, 0.25, False)
    return Snapshot(PairScores.load(folder), store.read(), settings).entries


@pytest.mark.parametrize(
    ("labels", "head", "rewritten"),
    [
        ({}, None, USUAL),
        ({("huijs", "huys"): "ORT"}, None, USUAL | {"huijs": "huis"}),
        ({("huijs", "huys"): "ORT"}, "huijs", USUAL | {"huys": "huijs"}),
        ({}, "Maent", {"huys": "huis", "vnd": "und"}),
        ({("und", "vnd"): "UNREL"}, None, {"huys": "huis", "Maent": "Maand"}),
    ],
)
def test_a_word_gets_its_modern_form_where_that_is_safe_and_nobody_objects(tmp_path, labels, head, rewritten):
    exports.FILES["pairs.tsv"](tmp_path / "pairs.tsv", entries(tmp_path, labels, head), VOCABULARY)
    pairs = dict(line.split("\t") for line in (tmp_path / "pairs.tsv").read_text().splitlines())
    assert pairs == {word: word for word in FORMS} | rewritten


def test_words_that_a_label_keeps_apart_never_share_a_head(tmp_path):
    found = entries(tmp_path, {("huijs", "huys"): "UNREL"})
    assert [each.words for each in found if each.head == "huis"] == [("huys",)]


def test_a_search_for_the_modern_word_finds_the_old_ones(tmp_path):
    exports.FILES["synonyms.txt"](tmp_path / "rules", entries(tmp_path, {}), VOCABULARY)
    assert (tmp_path / "rules").read_text().splitlines() == ["Maand, Maent", "huis, huijs, huys", "und, vnd"]


def test_words_that_may_share_a_form_are_candidates():
    assert spell(MODERN.pairs(), VOCABULARY.words) == [("huys", "huijs"), ("vnd", "und")]
