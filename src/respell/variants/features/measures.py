"""What the classifier sees of a pair besides the two vectors. Nothing depends on which word comes first."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, JaroWinkler, Levenshtein
from rapidfuzz.process import cpdist
from scipy.special import expit

from respell.text.files import read_json
from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.spellings import CONSONANT, MARK, NOTHING, VOWEL, Spellings
from respell.variants.features.alternations import BLOCK, Alternations
from respell.variants.features.edits import END, START, Edits, find_edits
from respell.variants.features.modern import ModernForms
from respell.variants.features.usage import Usage
from respell.variants.progress import progress

PRIOR: dict[str, float] = read_json(Path(__file__).with_name("prior.json"))
"""The weight of each measure before any label, as benchmarks/variants_prior.py fits them."""
MODERN_PRIOR: dict[str, float] = read_json(Path(__file__).with_name("modern_prior.json"))
"""With modern forms: a factor for that `prior`, and the weights to add to it; see benchmarks/variants_modern.py."""


def prior_weights(has_modern_forms: bool) -> dict[str, float]:
    if not has_modern_forms:
        return PRIOR
    added = dict(MODERN_PRIOR)
    factor = added.pop("prior")
    return {name: factor * PRIOR.get(name, 0) + added.get(name, 0) for name in PRIOR | added}


class Described(NamedTuple):
    """Pairs as arrays."""

    pairs: Ints
    measures: Floats
    """(pairs, measures), in the order of `prior`."""
    edit_pair: Ints
    edit_keys: NDArray[np.int32]
    prior: dict[str, float]

    def guess(self) -> Floats:
        """Probabilities before any label."""
        return expit(self.measures @ np.array(list(self.prior.values()), np.float32))


@dataclass
class Features:
    spellings: Spellings
    frequencies: Ints
    alternations: Alternations
    usage: Usage | None
    modern: ModernForms | None = None

    def describe(self, pairs: Ints) -> Described:
        edits = find_edits(self.spellings, pairs)
        measures, prior = self.measure(pairs, edits), prior_weights(self.modern is not None)
        table = np.stack([measures[name] for name in prior], 1, dtype=np.float32)
        return Described(pairs, table, edits.pair, edits.keys, prior)

    def guess(self, pairs: Ints) -> Floats:
        parts = progress(blocks(len(pairs), BLOCK), "first guesses")
        return np.concatenate([self.describe(pairs[part]).guess() for part in parts])

    def measure(self, pairs: Ints, edits: Edits) -> dict[str, Any]:
        """Each is scaled to vary by about 1, so that one penalty suits them all."""
        measures = {"bias": np.ones(len(pairs))} | self._of_words(pairs) | self._of_edits(pairs, edits)
        measures["hidden_edits"] = self._distance(pairs, self.spellings.exact) / 2 - measures["edits"]
        measures["has_corpus"] = np.full(len(pairs), float(self.usage is not None))
        measures["usage"] = 2 * np.sqrt(self.usage.similarity(pairs)) if self.usage else np.zeros(len(pairs))
        if self.modern:
            measures["prior"] = sum(weight * measures[name] for name, weight in PRIOR.items())
            measures |= self.modern.measure(pairs, measures["prior"])
        return measures

    @staticmethod
    def _distance(pairs: Ints, forms: NDArray[Any], scorer: Callable[..., Any] = Levenshtein.distance) -> Any:
        first, second = unpack(pairs)
        return cpdist(forms[first], forms[second], scorer=scorer, dtype=np.float32)

    def _of_words(self, pairs: Ints) -> dict[str, Any]:
        spellings, sides = self.spellings, np.stack(unpack(pairs))
        length = spellings.lengths[sides].min(0)
        frequency = np.log(np.maximum(self.frequencies[sides], 1) / max(int(self.frequencies.min()), 1))
        crowding = np.log(self.alternations.crowding[sides] + 0.3)
        single = self._distance(pairs, spellings.single, Levenshtein.normalized_distance)
        bare = self._distance(pairs, spellings.bare, Indel.normalized_distance)
        return {
            "length": np.log(length) - 1.7,
            "shortness": 2 / length,
            "lower_frequency": frequency.min(0) / 2,
            "higher_frequency": frequency.max(0) / 3,
            "lower_crowding": crowding.min(0),
            "higher_crowding": crowding.max(0),
            "same_bare": bare == 0,
            "same_single": single == 0,
            "bare_distance": 3 * bare,
            "single_distance": 3 * single,
            "prefix_distance": 4 * self._distance(pairs, spellings.single, JaroWinkler.distance),
            "skeleton_distance": np.minimum(self._distance(pairs, spellings.skeleton), 3) / 2,
        }

    def _of_edits(self, pairs: Ints, edits: Edits) -> dict[str, Any]:
        low, high = self.spellings.kinds[edits.low], self.spellings.kinds[edits.high]
        share = np.minimum(self.spellings.shares[edits.low], self.spellings.shares[edits.high])
        habits = self.alternations.measure(self.spellings, pairs, edits)
        summed: dict[str, Any] = habits | {
            "edits": np.ones(len(low)),
            "runs": edits.opens,
            "doublings": edits.doubles,
            "marks": (high == MARK) & ((low == NOTHING) | (low == MARK)),
            "vowels_changed": (high == VOWEL) & (low == VOWEL),
            "vowels_added": (high == VOWEL) & (low == NOTHING),
            "consonants_changed": (high == CONSONANT) & (low == CONSONANT),
            "consonants_added": (high == CONSONANT) & (low == NOTHING),
            "letter_shares": np.log(100 * share + 0.01) / 2,
        }
        measures: dict[str, Any] = {
            name: np.bincount(edits.pair, values, len(pairs)) / 2 for name, values in summed.items()
        }
        for name, place in (("at_start", START), ("at_end", END)):
            measures[name] = np.bincount(edits.pair, edits.place == place, len(pairs)) > 0
        for name, values in habits.items():
            measures[f"least_{name}"] = least = np.ones(len(pairs))
            np.minimum.at(least, edits.pair, values.astype(float) / 2)
        return measures
