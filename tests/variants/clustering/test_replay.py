from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from respell.variants.candidates.pairs import pack
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.history import ANSWER, DROP, MERGE, Action, History
from respell.variants.labels.scheme import LABELS
from respell.variants.settings import ClusterSettings
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.snapshot import Snapshot

WORDS = "abcdefghi"
LINKS = dict.fromkeys([*combinations("abcd", 2), *combinations("efg", 2)], 0.9) | {("a", "d"): 0.6}


class Session:
    """Decisions on the clusters abcd and efg, with h and i alone."""

    def __init__(self, defaults):
        vocabulary = Vocabulary.of(dict.fromkeys(WORDS, 2))
        pairs = pack(*zip(*([vocabulary.index[word] for word in pair] for pair in LINKS), strict=True))
        self.scores = PairScores(vocabulary, pairs, np.array([*LINKS.values()]), pairs)
        self.settings, self.actions = ClusterSettings(**defaults.clusters), []
        self.view = Snapshot(self.scores, History([]), self.settings)

    @property
    def clusters(self):
        return ["".join(cluster.words) for cluster in self.view.clusters]

    def do(self, kind, labels, *sides):
        number = len(self.actions)
        self.actions.append(Action(number, f"{number:03}", "test", kind, labels, [*map(list, sides)]))
        self.view = Snapshot(self.scores, History([*self.actions]), self.settings, self.view)
        return self.clusters

    def answer(self, pair, label):
        return self.do(ANSWER, {tuple(pair): label})


def test_an_answer_moves_one_word_and_a_change_of_mind_moves_it_back(defaults):
    session = Session(defaults)
    assert session.answer("ae", "ORT") == ["abcde", "fg"]
    assert session.answer("ae", "UNREL") == ["abcd", "efg"]
    assert session.answer("bd", "UNREL") == ["abc", "efg"]
    assert session.answer("bd", "SKIP") == ["abcd", "efg"]


def test_the_dropped_word_leaves_even_if_it_is_the_head(defaults):
    session = Session(defaults)
    assert session.do(DROP, session.view.labeller.parting("b", "acd"), "b") == ["acd", "efg"]
    assert session.do(MERGE, session.view.labeller.joining("efg"), "efg") == ["acd", "efg"]
    assert session.answer("ae", "ORT") == ["aefg", "cd"]


ANSWERS = st.tuples(st.sampled_from([*combinations(WORDS, 2)]), st.sampled_from(["ORT", "UNREL"]))


@given(st.lists(ANSWERS | st.sets(st.sampled_from(WORDS), min_size=2, max_size=4), max_size=12))
def test_each_decision_holds_and_moves_only_what_labels_tie_to_its_words(defaults, decisions):
    session = Session(defaults)

    def together():
        return {pair for cluster in session.clusters for pair in combinations(cluster, 2)}

    for decision in decisions:
        before, earlier = together(), session.view.history.labels
        if isinstance(decision, set):
            named = set(decision)
            session.do(MERGE, session.view.labeller.joining(decision), decision)
            assert set(combinations(sorted(decision), 2)) <= together()
        else:
            named = set(decision[0])
            session.answer(*decision)
            assert (decision[0] in together()) == (decision[1] == "ORT")
        for _ in WORDS:
            named |= {
                w for pair, label in earlier.items() if label == "ORT" and named & {*pair} for w in pair
            }
        assert all(named & set(pair) for pair in before ^ together())
        for pair, label in session.view.history.labels.items():
            assert pair in session.view.labeller.overruled or (pair in together()) == LABELS[label].variants
