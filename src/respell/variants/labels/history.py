"""The decisions that stand, in the order in which they were made, and what they come to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from respell.variants.labels.scheme import WordPair
from respell.variants.labels.sheet_format import QUESTIONS

ANSWER, SHEET, MERGE, SPLIT, DROP, HEAD = "answer", "sheet", "merge", "split", "drop", "head"
PICK = "pick"
"""An answer about a pair that was not among the next questions."""
ORACLE = "oracle"
"""The source of a simulated labeller's answers. Any other source is a person."""


class Action(NamedTuple):
    """What one `undo` takes back: an answer, a sheet, or a decision on a cluster."""

    id: int
    time: str
    source: str
    kind: str
    labels: dict[WordPair, str]
    sides: list[list[str]]
    """The clusters that a merge or a split leaves, the dropped word, or the head form."""

    @property
    def head(self) -> str | None:
        return self.sides[0][0] if self.kind == HEAD else None

    @property
    def prompted(self) -> bool:
        """Whether respell chose the pairs, and not a person."""
        own_sheet = self.source == ORACLE or self.source.partition(".")[0] == QUESTIONS
        return self.kind == ANSWER or (self.kind == SHEET and own_sheet)

    @property
    def confirmed(self) -> list[list[str]]:
        return self.sides if self.kind in (MERGE, SPLIT) else []


@dataclass
class History:
    actions: list[Action]
    """The oldest first."""
    revision: int = 0
    """The store's, when it was read."""

    @property
    def time(self) -> str:
        """Of the latest action."""
        return self.actions[-1].time if self.actions else ""

    def divide(self, time: str) -> tuple[History, list[Action]]:
        """The history up to a time, and the actions since."""
        earlier = [action for action in self.actions if action.time <= time]
        return History(earlier), self.actions[len(earlier) :]

    @cached_property
    def labels(self) -> dict[WordPair, str]:
        """Each pair's latest label, the oldest first."""
        labels: dict[WordPair, str] = {}
        for action in self.actions:
            for pair, label in action.labels.items():
                labels.pop(pair, None)
                labels[pair] = label
        return labels

    @cached_property
    def from_clusters(self) -> set[WordPair]:
        """The pairs that a decision on a cluster has labelled."""
        return {
            pair for action in self.actions if action.kind in (MERGE, SPLIT, DROP) for pair in action.labels
        }

    @cached_property
    def prompted(self) -> set[WordPair]:
        """The pairs that were labelled in answer to respell's questions."""
        return {pair for action in self.actions if action.prompted for pair in action.labels}

    @cached_property
    def heads(self) -> list[str]:
        """Chosen head forms, the oldest first."""
        return [head for action in self.actions if (head := action.head)]

    @cached_property
    def confirmed(self) -> list[list[str]]:
        """The words that were confirmed as whole clusters."""
        return [side for action in self.actions for side in action.confirmed]
