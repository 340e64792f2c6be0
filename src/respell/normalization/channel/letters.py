"""Words as arrays of code points, so that whole lists are worked on at once."""

from collections.abc import Sequence

import numpy as np

NOTHING, END = 0, 1
"""The other side of an inserted or deleted letter, and what follows a word's last letter."""
BITS = 21
LONGEST_EDIT = 3
"""What one letter becomes is packed into one number, with BITS for each of its letters."""
LONGEST_WORD = 32


def codes_of(words: Sequence[str]) -> np.ndarray:
    """[words, longest + 1] code points. Each word is followed by END, and then by NOTHING."""
    strings = np.array([word + chr(END) for word in words], str)
    return strings.view(np.uint32).reshape(len(words), strings.itemsize // 4).astype(np.int64)


def unpacked(edits: np.ndarray) -> np.ndarray:
    """[...] edits to [..., LONGEST_EDIT] code points."""
    return edits[..., None] >> (BITS * np.arange(LONGEST_EDIT)[::-1]) & (2**BITS - 1)


def words_from(edits: np.ndarray) -> list[str]:
    """[words, length] edits to what they spell."""
    codes = unpacked(edits).reshape(len(edits), edits.shape[1] * LONGEST_EDIT)
    return codes[codes != NOTHING].astype("<u4").tobytes().decode("utf-32-le").split(chr(END))[:-1]


def key_of(*parts: np.ndarray) -> np.ndarray:
    """One hash for each row of the parts."""
    key = np.zeros(len(parts[0]), np.int64)
    for part in parts:
        key = (key + part) * np.int64(0x1E3779B97F4A7C15)
        key ^= key >> 29
    return key


def grouped(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct key, in the order of the keys; and each row's place among these."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    rows = np.empty(len(distinct), np.int64)
    rows[inverse] = np.arange(len(keys))
    return rows, inverse


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, missing: float) -> np.ndarray:
    """The value of each wanted key, among sorted keys."""
    if not len(keys):
        return np.full(len(wanted), missing, values.dtype)
    slots = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[slots] == wanted, values[slots], missing)


def best_first(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The rows by group, and in each group from the highest score. One key sorts much faster than two."""
    bits = scores.astype(np.float32).view(np.int32).astype(np.int64)
    return np.argsort((groups << 32) - np.where(bits < 0, -(bits & (2**31 - 1)), bits), kind="stable")


def ranks_within(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each score's place in its group, from 0 for the highest."""
    order, sizes = best_first(groups, scores), np.bincount(groups)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return ranks


def spans_of(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All indices of these spans in a row, and the number of the span that each belongs to."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners], owners
