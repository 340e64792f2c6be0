from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.variants.active.questions import by_bands, by_worth, cutoff_table, uncertainty
from respell.variants.candidates.pairs import pack
from respell.variants.clustering.linkage import average_linkage, closure, offers
from respell.variants.clustering.metrics import score_groups
from respell.variants.labels.constraints import Constraints

INDEX = {word: number for number, word in enumerate("abcdefgh")}
PAIRS = st.sampled_from(list(combinations(INDEX, 2)))


def arrays(scores):
    pairs = pack([INDEX[a] for a, _ in scores], [INDEX[b] for _, b in scores])
    return pairs, np.array(list(scores.values()), float)


def know(**labels):
    return Constraints({tuple(pair): label for pair, label in labels.items()}, INDEX)


def spelled(groups):
    return sorted("".join(w for w in INDEX if groups[INDEX[w]] == group) for group in set(groups))


def test_one_false_link_chains_under_closure_but_not_by_default():
    cliques = dict.fromkeys([*combinations("abcd", 2), *combinations("efgh", 2)], 0.9)
    pairs, probabilities = arrays(cliques | {"de": 0.8})
    assert spelled(closure(pairs, probabilities, know(), 0.4).groups) == ["abcdefgh"]
    assert spelled(average_linkage(pairs, probabilities, know(), 0.4).groups) == ["abcd", "efgh"]


@given(
    st.dictionaries(PAIRS, st.floats(0, 1)),
    st.dictionaries(PAIRS, st.sampled_from(["ORT", "D", "MORF-ORT", "SEM", "UNC", "UNREL", "FR", "S"])),
)
def test_labels_outrank_the_model(scores, labels):
    constraints = Constraints(labels, INDEX)
    groups = average_linkage(*arrays(scores), constraints, 0.4).groups
    for (a, b), label in labels.items():
        if label != "S" and pack(INDEX[a], INDEX[b]) not in constraints.contradicted:
            assert (groups[INDEX[a]] == groups[INDEX[b]]) == (label in ("ORT", "D", "MORF-ORT"))
    if last := [(pack(INDEX[a], INDEX[b])) for (a, b), label in labels.items() if label != "S"][-1:]:
        assert last[0] not in constraints.contradicted


@given(st.lists(PAIRS, unique=True), st.integers(0, 1000))
def test_linkage_matches_its_definition(linked, seed):
    scores = dict(zip(linked, np.random.default_rng(seed).uniform(0.01, 1, len(linked)), strict=True))

    def score(two):
        across = [scores.get((min(a, b), max(a, b)), 0) for a in two[0] for b in two[1]]
        return (np.mean(across) * max(across)) ** 0.5

    groups = set(INDEX)
    while len(groups) > 1 and score(best := max(combinations(groups, 2), key=score)) >= 0.4:
        groups = groups - set(best) | {"".join(sorted(best[0] + best[1]))}
    assert spelled(average_linkage(*arrays(scores), know(), 0.4).groups) == sorted(groups)


def test_answers_follow_by_transitivity_both_ways():
    constraints = know(ab="ORT", bc="D", cd="SEM", ef="SKIP")
    pairs, _ = arrays(dict.fromkeys(["ac", "ad", "ef", "ae"], 0))
    assert constraints.must_link(pairs).tolist() == [True, False, False, False]
    assert constraints.cannot_link(pairs).tolist() == [False, True, False, False]
    assert constraints.open(pairs).tolist() == [False, False, False, True]


def test_in_a_contradiction_the_oldest_link_gives():
    constraints = know(ab="ORT", bc="ORT", ac="UNREL")
    assert spelled(constraints.groups)[:2] == ["a", "bc"]
    assert constraints.contradicted.tolist() == [pack(0, 1)]


def test_a_later_link_overrules_an_older_cannot_link():
    constraints = know(ac="UNREL", ab="ORT", bc="ORT")
    assert spelled(constraints.groups)[0] == "abc"
    [(circle, overruled)] = constraints.contradictions
    assert (circle.tolist(), overruled.tolist()) == (pack([0, 1, 0], [1, 2, 2]).tolist(), [pack(0, 2)])


@pytest.mark.parametrize("method", [average_linkage, closure])
def test_a_confirmed_cluster_is_offered_the_words_that_would_join_it(method):
    scores = arrays({"ac": 0.9, "bc": 0.8, "ad": 0.1, "ef": 0.9})
    constraints = Constraints({("a", "b"): "ORT"}, INDEX, confirmed=["ab"])
    assert spelled(method(*scores, constraints, 0.4).groups)[:4] == ["ab", "c", "d", "ef"]
    assert offers(*scores, constraints, 0.4).tolist() == [pack(0, 2)]


def test_same_and_foreign_pairs_teach_nothing():
    assert know(ab="S", cd="FR", ef="SKIP").classes == set()
    assert know(ab="MORF-ORT", cd="UNC").classes == {True, False}


def test_bands_take_equally_many_from_each_tenth():
    probabilities = np.random.default_rng(0).random(20_000) ** 4
    chosen = by_bands(np.arange(20_000), probabilities, 1000, np.random.default_rng(0))
    assert np.bincount((probabilities[chosen] * 10).astype(int)).tolist() == [100] * 10


def test_uncertainty_prefers_the_question_that_settles_most():
    across = {a + b: 0.3 for a in "ab" for b in "cd"}
    linkage = average_linkage(
        *arrays(across | {"ac": 0.31, "ef": 0.38, "gh": 0.99}), know(ab="D", cd="D"), 0.4
    )
    worth = uncertainty(linkage) * linkage.stakes
    chosen = by_worth(linkage.pairs, worth, np.zeros(len(worth), bool), linkage.groups, 3)
    assert chosen.tolist() == arrays(dict.fromkeys(["ac", "ef", "gh"], 0))[0].tolist()


def test_a_higher_cutoff_saves_work_and_costs_recall():
    scores = arrays({"ab": 0.1, "cd": 0.8, "ef": 0.16, "gh": 0.04})
    rows = {row.cutoff: row[1:] for row in cutoff_table(*scores, know(ab="ORT"), 0.05)}
    assert (rows[0.01], rows[0.05], rows[0.5]) == ((3, 1, 1), (2, 1, 0.98), (1, 1, 0.9))


def test_scores_of_a_small_case():
    scores = score_groups(np.array([0, 0, 1, 1, 2]), np.array([0, 0, 0, 1, 2]))
    expected = [1 / 2, 1 / 3, 0.4, 0.8, 11 / 15, 2 * 0.8 * 11 / 15 / (0.8 + 11 / 15)]
    assert list(scores.values()) == pytest.approx(expected, abs=1e-4)
