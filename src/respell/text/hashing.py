"""Hashes of text as whole arrays, and a quick way to find them."""

import numpy as np

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def short_keys(hashes: np.ndarray) -> np.ndarray:
    """Evenly spread 32-bit keys for 64-bit hashes."""
    return (hashes * MULTIPLIER >> np.uint64(32)).astype(np.uint32)


class SortedKeys:
    """A key's first bits say where to look for it, which is several times as fast as a binary search."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = keys
        bits = len(keys).bit_length()
        self._shift = np.uint32(32 - bits)
        self._starts = np.zeros(2**bits, np.int32)
        np.cumsum(np.bincount(keys >> self._shift, minlength=2**bits)[:-1], out=self._starts[1:])

    def find(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each key first stands, and whether it does."""
        wanted_below_last = np.minimum(wanted, self.keys[-1])
        slots = self._starts.take(wanted_below_last >> self._shift)
        behind = np.flatnonzero(self.keys.take(slots) < wanted_below_last)
        while len(behind):
            slots[behind] = moved = slots.take(behind) + 1
            behind = behind.compress(self.keys.take(moved) < wanted_below_last.take(behind))
        return slots, self.keys.take(slots) == wanted
