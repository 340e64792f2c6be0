"""Whether more labels still help, judged without gold: how often did new answers correct the clusters?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from respell.text.files import read_json, write_json
from respell.variants.knowledge import Knowledge
from respell.variants.pairs import Ints, unpack

FILE = "rounds.json"
FEWEST_ANSWERS = 20
FEWEST_CORRECTIONS = 0.05


class Round(NamedTuple):
    labels: int
    new_labels: int
    corrections: int
    """New labels that the clusters of the round before had wrong."""
    clusters: int
    queued: int
    """Open pairs above the cut-off."""

    @property
    def helps(self) -> bool | None:
        """None when the round brought too few labels to tell."""
        if self.new_labels < FEWEST_ANSWERS:
            return None
        return self.corrections >= FEWEST_CORRECTIONS * self.new_labels

    def verdict(self) -> str:
        advice = {
            True: "more labels still help",
            False: "more labels help little",
            None: "too few to tell whether more will help",
        }
        return (
            f"{self.corrections} of {self.new_labels} new labels corrected the clusters: {advice[self.helps]}"
        )


def count_corrections(knowledge: Knowledge, known: Ints, groups: Ints) -> tuple[int, int]:
    """How many labels are not among the `known` pairs, and how many of these contradict the groups."""
    new = ~np.isin(knowledge.pairs, known) & knowledge.trains
    first, second = unpack(knowledge.pairs[new])
    return int(new.sum()), int(((groups[first] == groups[second]) != knowledge.variants[new]).sum())


def read_rounds(folder: Path) -> list[Round]:
    rows = read_json(folder / FILE) if (folder / FILE).exists() else []
    return [Round._make(row[name] for name in Round._fields) for row in rows]


def add_round(folder: Path, latest: Round) -> None:
    rounds = [*read_rounds(folder), latest]
    write_json(folder / FILE, [row._asdict() | {"helps": row.helps} for row in rounds])
