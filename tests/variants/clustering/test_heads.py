import numpy as np
import pytest

from respell.variants.candidates.pairs import spell
from respell.variants.clustering.clusters import describe
from respell.variants.clustering.heads import choose_heads
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints

VOCABULARY = Vocabulary.of({"en": 9000, "een": 7000, "eene": 30, "huys": 20, "huijs": 10})
GROUPS = np.array([0, 0, 0, 1, 1])


def clusters(probability, labels=None, chosen=()):
    constraints = Constraints(labels or {}, VOCABULARY.index)
    numbers = [VOCABULARY.index[word] for word in chosen]
    heads = choose_heads(GROUPS, constraints, lambda pairs: np.full(len(pairs), probability), numbers)
    return describe(VOCABULARY, GROUPS, constraints, heads, 0.25)


@pytest.mark.parametrize(
    ("probability", "labels", "chosen", "rewritten"),
    [
        (0.3, {}, [], {}),
        (0.85, {}, [], {"eene": "en", "huijs": "huys"}),
        (0.85, {}, ["huijs"], {"eene": "en", "huys": "huijs"}),
        (0.85, {("een", "eene"): "ORT"}, [], {"eene": "een", "huijs": "huys"}),
        (0.0, {("een", "en"): "ORT"}, [], {"een": "en"}),
    ],
)
def test_a_word_is_rewritten_where_labels_say_so_or_it_is_safe(probability, labels, chosen, rewritten):
    found = clusters(probability, labels, chosen)
    pairs = [pair for each in found for pair in zip(each.words, each.targets, strict=True)]
    assert {word: target for word, target in pairs if word != target} == rewritten


def test_doubt_grows_with_the_tokens_at_stake():
    assert clusters(0.9)[0].doubt > clusters(0.3)[1].doubt > clusters(0.9)[1].doubt > 0


def test_a_pair_with_too_many_tokens_to_go_unreviewed_is_named():
    heads = choose_heads(GROUPS, Constraints({}, VOCABULARY.index), lambda pairs: np.full(len(pairs), 0.85))
    assert spell(heads.riskiest(VOCABULARY.frequencies), VOCABULARY.words) == [("en", "een")]
