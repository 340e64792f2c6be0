"""Keep the clusters steady from one training to the next.

Every label moves all probabilities a little, and many joins lie that close to the threshold or to a rival. So after
a few labels, a join has to be clearly better or worse than before to change.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import unpack
from respell.variants.clustering.linkage import Linkage
from respell.variants.labels.constraints import Constraints

_ODDS = 1.5
"""The factor in favour of a pair's words staying together, or apart."""
_FREEING = 100
"""With so many new labels, it has faded away."""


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
    def of(
        cls, linkage: Linkage, constraints: Constraints, decisions: str = "", basis: str = ""
    ) -> "Settled":
        return cls(linkage.groups, linkage.threshold, constraints.answers, decisions, basis)

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"settled_{name}": np.asarray(value) for name, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Settled | None":
        if "settled_groups" not in arrays:
            return None
        parts = (arrays[f"settled_{name}"] for name in cls._fields)
        return cls._make(part if part.ndim else part.item() for part in parts)


def steady(pairs: Ints, probabilities: Floats, constraints: Constraints, earlier: Settled | None) -> Floats:
    """The probabilities to link by. The words of a changed label are free, and without labels all are."""
    if not earlier or not len(constraints.pairs):
        return probabilities
    changed = np.unique(np.abs(np.setxor1d(earlier.answers, constraints.answers)))
    if len(changed) >= _FREEING:
        return probabilities
    held = np.ones(len(earlier.groups), bool)
    held[np.concatenate(unpack(changed))] = False
    first, second = unpack(pairs)
    leanings = np.where(earlier.groups[first] == earlier.groups[second], 1, -1) * (held[first] & held[second])
    favoured = probabilities * _ODDS ** (leanings * (1 - len(changed) / _FREEING))
    return favoured / (favoured + 1 - probabilities)
