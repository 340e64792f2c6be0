"""Count errors. Counts are whole numbers that add up over lines; rates are taken last."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from respell.errors import require
from respell.text.align import align_words, word_pieces
from respell.text.folding import lower, nfc, tidy

RATES = (
    "cer",
    "cer_bytes",
    "wer",
    "word_accuracy",
    "token_accuracy",
    "seen_word_accuracy",
    "unseen_word_accuracy",
)
_TOKEN = regex.compile(r"\w+|\S")


def count_errors(
    predictions: Sequence[str],
    references: Sequence[str],
    sources: Sequence[str] | None = None,
    seen: Container[str] | None = None,
) -> np.ndarray:
    """Return [lines, len(RATES), 2]: the numerator and the denominator of each rate.

    `seen` holds the lower-cased source words of the training data.
    """
    require(
        len(predictions) == len(references),
        f"{len(predictions)} predictions for {len(references)} references",
    )
    counts = np.zeros((len(references), len(RATES), 2), dtype=np.int64)
    for index, (prediction, reference) in enumerate(
        zip(map(nfc, predictions), map(nfc, references), strict=True)
    ):
        encoded, words = reference.encode(), reference.split()
        right = _reproduced(words, prediction)
        tokens = _reproduced(_TOKEN.findall(reference), " ".join(_TOKEN.findall(prediction)))
        counts[index, :5] = (
            (Levenshtein.distance(prediction, reference), len(reference)),
            (Levenshtein.distance(prediction.encode(), encoded), len(encoded)),
            (Levenshtein.distance(prediction.split(), words), len(words)),
            (sum(right), len(words)),
            (sum(tokens), len(tokens)),
        )
        if sources is not None and seen is not None:
            for hit, original in zip(right, _counterparts(words, sources[index]), strict=True):
                known = original and all(word in seen for word in lower(original).split())
                counts[index, 5 if known else 6] += (hit, 1)
    return counts


def _reproduced(words: list[str], text: str) -> list[bool]:
    return [word == piece for word, piece in zip(words, _counterparts(words, text), strict=True)]


def _counterparts(words: list[str], text: str) -> list[str]:
    """The stretch of `text` that stands for each word; nothing for a word that runs into its neighbour."""
    if not words:
        return []
    pieces = word_pieces(" ".join(words), tidy(text))
    parted = [
        True,
        *(a.endswith(" ") or b.startswith(" ") for a, b in pairwise(pieces)),
        True,
    ]
    return [piece.strip() if parted[i] and parted[i + 1] else "" for i, piece in enumerate(pieces)]


def rates(totals: np.ndarray) -> dict[str, float | None]:
    """Percentages from [len(RATES), 2] totals; None where nothing was counted."""
    return {
        name: 100 * int(part) / int(whole) if whole else None
        for name, (part, whole) in zip(RATES, totals, strict=True)
    }


def bootstrap(counts: np.ndarray, samples: int = 1000, seed: int = 0) -> np.ndarray:
    """Rates of resampled lines: [lines, rates, 2] to [samples, rates]. One seed draws the same lines."""
    generator = np.random.default_rng(seed)
    flat = counts.reshape(len(counts), -1).astype(np.float64)
    draws = (
        np.bincount(generator.integers(len(flat), size=len(flat)), minlength=len(flat))
        for _ in range(samples)
    )
    totals = np.stack([weights @ flat for weights in draws]).reshape(samples, -1, 2)
    return 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)


def confusions(predictions: Iterable[str], references: Iterable[str]) -> list[tuple[str, str, int, str]]:
    """`(predicted, reference, count, an example)` for each wrong stretch, the commonest first."""
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    for prediction, reference in zip(predictions, references, strict=True):
        for got, wanted in align_words(tidy(prediction), tidy(reference)):
            for kind, start, end, first, last in Levenshtein.opcodes(got, wanted).as_list():
                if kind != "equal":
                    key = got[start:end], wanted[first:last]
                    counts[key] += 1
                    examples.setdefault(key, f"{got} → {wanted}")
    return [(*key, count, examples[key]) for key, count in counts.most_common()]
