"""The pairs' probabilities and the queue, in one file that is consistent by itself while a run replaces others."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from respell.variants.arrays import Floats, Ints, load_arrays, save_arrays
from respell.variants.candidates.pairs import look_up
from respell.variants.clustering.inertia import Settled
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.features.modern import ModernForms
from respell.variants.labels.store import time_saved
from respell.variants.workspace.files import SCORES


@dataclass
class PairScores:
    vocabulary: Vocabulary
    pairs: Ints
    """Sorted."""
    probabilities: Floats
    """The model's own, whatever the labels say."""
    queue: Ints
    """The pairs to ask, in order."""
    trained: str = ""
    """The time of the last decision that the model knew."""
    modern: ModernForms | None = None
    settled: Settled | None = None

    def probability(self, pairs: Ints) -> Floats:
        """Zero for pairs that were not scored."""
        return look_up(pairs, self.pairs, self.probabilities)

    def save(self, folder: Path) -> None:
        arrays = {"pairs": self.pairs, "probabilities": self.probabilities, "queue": self.queue}
        arrays |= self.modern.arrays() if self.modern else {}
        arrays |= self.settled.arrays() if self.settled else {}
        save_arrays(folder / SCORES, arrays | self.vocabulary.arrays() | {"trained": np.array(self.trained)})

    @classmethod
    def load(cls, folder: Path) -> PairScores:
        arrays = load_arrays(folder / SCORES)
        trained = str(arrays.get("trained", time_saved(folder / SCORES)))
        vocabulary, modern = Vocabulary.from_arrays(arrays), ModernForms.from_arrays(arrays)
        scored = arrays["pairs"], arrays["probabilities"], arrays["queue"]
        return cls(vocabulary, *scored, trained, modern, Settled.from_arrays(arrays))
