"""The record of what each round of labels brought."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from respell.text.files import read_json, write_json
from respell.variants.active.rounds import Round
from respell.variants.arrays import Ints, load_arrays, save_arrays
from respell.variants.candidates.pairs import unpack
from respell.variants.labels.constraints import Constraints
from respell.variants.workspace.files import LAST_ROUND, ROUNDS


def read_rounds(folder: Path) -> list[Round]:
    rows = read_json(folder / ROUNDS) if (folder / ROUNDS).exists() else []
    return [Round._make(row[name] for name in Round._fields) for row in rows]


def latest_verdict(rounds: Sequence[Round]) -> Round:
    """The last round, together with as many before it as it takes to tell whether labels help."""
    pooled = rounds[-1]
    for earlier in reversed(rounds[:-1]):
        if pooled.helps is not None:
            break
        pooled = pooled._replace(
            new_labels=pooled.new_labels + earlier.new_labels,
            corrections=pooled.corrections + earlier.corrections,
        )
    return pooled


def record_round(
    folder: Path, constraints: Constraints, groups: Ints, queued: int, words: str, unasked: Ints
) -> Round | None:
    """Add a round if the labels are not those of the last one. `words` identifies the word list.

    The `unasked` labels come from decisions on clusters, which say nothing on whether more questions help.
    """
    rounds = read_rounds(folder)
    last = load_arrays(folder / LAST_ROUND) if (folder / LAST_ROUND).exists() else {}
    answers = constraints.answers
    new, corrections, comparable = np.zeros(len(answers), bool), 0, str(last.get("words")) == words
    if comparable:
        new = ~np.isin(answers, last["answers"]) & constraints.trains & ~np.isin(constraints.pairs, unasked)
        first, second = unpack(constraints.pairs[new])
        corrections = int(
            ((last["groups"][first] == last["groups"][second]) != constraints.variants[new]).sum()
        )
    save_arrays(folder / LAST_ROUND, {"words": words, "answers": answers, "groups": groups})
    if rounds and comparable and rounds[-1].labels == len(answers) and not new.any():
        return None
    rounds.append(
        Round(len(answers), int(new.sum()), corrections, int((np.bincount(groups) > 1).sum()), queued)
    )
    verdicts = [latest_verdict(rounds[: at + 1]).helps for at in range(len(rounds))]
    write_json(
        folder / ROUNDS,
        [row._asdict() | {"helps": helps} for row, helps in zip(rounds, verdicts, strict=True)],
    )
    return rounds[-1]
