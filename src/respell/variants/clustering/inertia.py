"""Keep the clusters steady from one training to the next.

Every label moves all probabilities a little, and many joins lie that close to the threshold or to a rival. So the
clusters take turns: each new label frees a share of them to follow the model, and the others yield only to a
large change. None lags by more than a round of labels, however often a person retrains.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import unpack
from respell.variants.clustering.linkage import Linkage
from respell.variants.labels.constraints import Constraints

_ODDS = 4.0
"""The factor in favour of a pair's words staying together, or apart."""
_TURNS = 100
"""So many labels free each cluster once."""


class Settled(NamedTuple):
    """The clusters that a training ended with."""

    groups: Ints
    threshold: float
    answers: Ints
    """The labels that it knew, as in `Constraints.answers`."""
    decisions: str = ""
    """Stands for the history and the settings that the words were linked under."""
    basis: str = ""
    """Stands for all that the probabilities were made from, but for the labels."""

    @classmethod
    def of(cls, linkage: Linkage, constraints: Constraints, decisions: str = "", basis: str = "") -> Settled:
        return cls(linkage.groups, linkage.threshold, constraints.answers, decisions, basis)

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"settled_{name}": np.asarray(value) for name, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Settled | None:
        if "settled_groups" not in arrays:
            return None
        parts = (arrays[f"settled_{name}"] for name in cls._fields)
        return cls._make(part if part.ndim else part.item() for part in parts)


def steady(pairs: Ints, probabilities: Floats, constraints: Constraints, earlier: Settled | None) -> Floats:
    """The probabilities to link by. Without labels, they are the model's."""
    if not earlier or not len(constraints.pairs):
        return probabilities
    held, (first, second) = _held(earlier, constraints.answers), unpack(pairs)
    favoured = probabilities * np.where(earlier.groups[first] == earlier.groups[second], _ODDS, 1 / _ODDS)
    return np.where(held[first] & held[second], favoured / (favoured + 1 - probabilities), probabilities)


def _held(earlier: Settled, answers: Ints) -> Mask:
    """The words that no changed label names, in clusters whose turn has not come."""
    changed = np.unique(np.abs(np.setxor1d(earlier.answers, answers)))
    _, commonest, numbers = np.unique(earlier.groups, return_index=True, return_inverse=True)
    waits = (commonest[numbers] - len(earlier.answers)) % _TURNS
    held = (waits >= len(answers) - len(earlier.answers)) & (len(changed) < _TURNS)
    held[np.concatenate(unpack(changed))] = False
    return held
