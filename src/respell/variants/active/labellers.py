"""Simulated people, who know the gold groups and label as people do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from rapidfuzz.distance import Levenshtein

from respell.variants.active.cycle import LearningCycle, Outcome
from respell.variants.active.mistakes import Answers
from respell.variants.active.oracle import Oracle
from respell.variants.active.questions import first_new
from respell.variants.arrays import Ints
from respell.variants.candidates.pairs import pack, unpack
from respell.variants.labels.decisions import DISTINCT, VARIANTS
from respell.variants.labels.history import ANSWER, MERGE, ORACLE, PICK, Action, History
from respell.variants.labels.scheme import WordPair, ordered

ERROR_RATE = 0.05
SKIP_RATE = 0.5


def _action(labels: Mapping[WordPair, str], kind: str, sides: Sequence[list[str]] = ()) -> Action:
    return Action(0, "", ORACLE, kind, {ordered(*pair): label for pair, label in labels.items()}, list(sides))


@dataclass
class Faultless:
    """Answers what respell asks."""

    gold: Oracle
    cycle: LearningCycle
    random: np.random.Generator
    kind: ClassVar[str] = ANSWER

    def play(self, stops: Iterable[int]) -> Iterator[tuple[History, Outcome]]:
        """The state at each number of labels, skips included, or when no work is left. Repeated answers are extra."""
        history, vocabulary = History([]), self.gold.vocabulary
        answers = Answers(history, vocabulary)
        outcome = self.cycle.next_round(answers.constraints)
        for stop in stops:
            while (given := len(history.labels)) < stop:
                size = min(self.cycle.settings.questions.round_size(given), stop - given)
                actions = self.decide(outcome, answers, size)
                if not any(action.labels for action in actions):
                    break
                history = History(history.actions + actions)
                answers = Answers(history, vocabulary)
                outcome = self.cycle.next_round(answers.constraints)
            yield history, outcome

    def decide(self, outcome: Outcome, answers: Answers, size: int) -> list[Action]:
        truths = self.gold.answer(self.choose(outcome, answers, size))
        return [_action({pair: self.answer(pair, truth) for pair, truth in truths.items()}, self.kind)]

    def choose(self, outcome: Outcome, answers: Answers, size: int) -> Ints:
        return self.cycle.ask(outcome, answers, size, allowed=self.gold.knows)

    def answer(self, pair: WordPair, truth: str) -> str:
        return truth


class Errs(Faultless):
    """Gives the wrong answer now and then, also when asked again."""

    def answer(self, pair: WordPair, truth: str) -> str:
        wrong = DISTINCT if truth == VARIANTS else VARIANTS
        return wrong if self.random.random() < ERROR_RATE else truth


class Skips(Faultless):
    """Often passes over a hard pair: variants that are several edits apart, or other words that are only one."""

    def answer(self, pair: WordPair, truth: str) -> str:
        hard = (Levenshtein.distance(*pair) > 1) == (truth == VARIANTS)
        return "SKIP" if hard and self.random.random() < SKIP_RATE else truth


class FrequentFirst(Faultless):
    """Goes down the word list from the commonest word, and labels each one's pairs in the review queue."""

    kind = PICK

    def choose(self, outcome: Outcome, answers: Answers, size: int) -> Ints:
        pairs, probabilities, _ = outcome
        queued = answers.constraints.open(pairs) & (probabilities >= self.cycle.settings.queue.cutoff)
        rows = np.flatnonzero(queued & self.gold.knows(pairs))
        order = np.lexsort((-probabilities[rows], unpack(pairs[rows])[0]))
        return first_new(pairs[rows[order]], answers.constraints, size)


class Confirms(Faultless):
    """Confirms clusters that are right, in any order, and passes over the others. The last may exceed `size`."""

    def decide(self, outcome: Outcome, answers: Answers, size: int) -> list[Action]:
        groups, actions = outcome.linkage.groups, []
        waiting = (np.bincount(groups)[groups] > 1) & ~answers.constraints.confirmed
        for group in self.random.permutation(np.unique(groups[waiting])):
            members = np.flatnonzero(groups == group)
            spokes = pack(members[0], members[1:])
            if size > 0 and self.gold.same(spokes).all():
                words = [self.gold.vocabulary.words[member] for member in members]
                actions.append(_action(self.gold.answer(spokes), MERGE, [words]))
                size -= len(spokes)
        return actions


LABELLERS = {
    "faultless": Faultless,
    "errs": Errs,
    "skips": Skips,
    "frequent": FrequentFirst,
    "confirms": Confirms,
}
