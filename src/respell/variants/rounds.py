"""Whether more labels still help, judged without gold: how often did new answers correct the clusters?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from respell.text.files import read_json, write_json
from respell.variants.knowledge import Knowledge
from respell.variants.pairs import Ints, unpack
from respell.variants.storage import WORK, load_arrays, save_arrays

FILE = "rounds.json"
_LAST = Path(WORK, "round.npz")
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


def read_rounds(folder: Path) -> list[Round]:
    rows = read_json(folder / FILE) if (folder / FILE).exists() else []
    return [Round._make(row[name] for name in Round._fields) for row in rows]


def record_round(folder: Path, knowledge: Knowledge, groups: Ints, queued: int, words: str) -> Round | None:
    """Add a round if the labels are not those of the last one. `words` identifies the word list."""
    rounds = read_rounds(folder)
    last = load_arrays(folder / _LAST) if (folder / _LAST).exists() else {}
    answers = knowledge.pairs * np.where(knowledge.variants, 1, -1)
    new, corrections, comparable = np.zeros(len(answers), bool), 0, str(last.get("words")) == words
    if comparable:
        new = ~np.isin(answers, last["answers"]) & knowledge.trains
        first, second = unpack(knowledge.pairs[new])
        corrections = int(
            ((last["groups"][first] == last["groups"][second]) != knowledge.variants[new]).sum()
        )
    save_arrays(folder / _LAST, {"words": words, "answers": answers, "groups": groups})
    if rounds and comparable and rounds[-1].labels == len(answers) and not new.any():
        return None
    rounds.append(
        Round(len(answers), int(new.sum()), corrections, int((np.bincount(groups) > 1).sum()), queued)
    )
    write_json(folder / FILE, [row._asdict() | {"helps": row.helps} for row in rounds])
    return rounds[-1]
