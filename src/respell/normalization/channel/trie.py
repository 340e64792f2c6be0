"""The words of a lexicon by their first letters, for a search that writes a letter at a time."""

from collections.abc import Mapping, Sequence

import numpy as np

from respell.normalization.channel.letters import BITS, END, NOTHING, codes_of, look_up

ROOT, NOWHERE = 0, -1
SEPARATORS = "'-"
"""After one of these inside a word, another word of the lexicon starts."""


class Trie:
    def __init__(self, frequencies: Mapping[str, float]) -> None:
        codes, masses = codes_of(list(frequencies)), np.array(list(frequencies.values()))
        rows, nodes = np.arange(len(codes)), np.full(len(codes), ROOT)
        edges, totals, count = [], [np.array([masses.sum()])], 1
        for letters in codes.T:
            going = letters[rows] != NOTHING
            rows = rows[going]
            keys, inverse = np.unique(nodes[going] << BITS | letters[rows], return_inverse=True)
            edges.append(keys)
            totals.append(np.bincount(inverse, masses[rows]))
            nodes, count = inverse + count, count + len(keys)
        self.edges = np.concatenate(edges)
        self.children = np.arange(1, count)
        logs = np.log(np.concatenate(totals))
        self.gains = np.r_[0, logs[1:] - logs[self.edges >> BITS]]

    def step(self, nodes: np.ndarray, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each letter leads from its node, and its log-probability there."""
        ends = np.isin(letters, [END, *map(ord, SEPARATORS)])
        reached = look_up(self.edges, self.children, nodes << BITS | np.where(ends, END, letters), NOWHERE)
        return np.where(ends & (reached != NOWHERE), ROOT, reached), self.gains[reached]

    def log_shares(self, prefixes: Sequence[str]) -> np.ndarray:
        """Of all text, for the words that start with each prefix."""
        nodes, shares = np.full(len(prefixes), ROOT), np.zeros(len(prefixes))
        for letters in codes_of(prefixes).T:
            moving = np.flatnonzero((letters > END) & (nodes != NOWHERE))
            nodes[moving], gains = self.step(nodes[moving], letters[moving])
            shares[moving] += gains
        return np.where(nodes == NOWHERE, -np.inf, shares)
