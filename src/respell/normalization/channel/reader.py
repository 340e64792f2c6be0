"""Read running text with a trained channel: each word by itself first, and then between its neighbours."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from respell.normalization.channel.candidates import Candidates, softmax_within
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.evidence import Evidence, trust
from respell.normalization.channel.letters import best_first, spans_of
from respell.normalization.channel.search import search
from respell.normalization.channel.state import Labels, State
from respell.normalization.channel.usage import Usage

MOST_CANDIDATES, MOST_REMEMBERED = 6, 200_000
MOST_FROM_A_WORD = 5.0
"""In log-odds that its segment is in modern spelling already."""
AS_IN_MODERN_TEXT = 0.6
"""The least probability that a word stays, out of context, if it is no commoner than in modern text."""
Key = tuple[str, bool]
"""A word in lower case, and whether it has a capital that its place does not explain."""


class Reading(NamedTuple):
    """A word's candidates, the word itself first."""

    forms: list[str]
    facts: np.ndarray  # [forms, 3]: probability, number in the usage, trust
    modern_odds: float
    """How much likelier the word is in modern text than in the corpus, as a logarithm."""


class Reader:
    def __init__(
        self, state: State, labels: Labels, weights: Mapping[str, float], withdrawn: Container[str] = ()
    ) -> None:
        """`withdrawn` words are read as new ones, since the state still holds an answer that was taken back."""
        self.state, self.labels, self.weights = state, labels, weights
        self._rows = {word: row for row, word in enumerate(state.corpus.words) if word not in withdrawn}
        self._tokens = int(state.corpus.counts.sum())
        self._known: dict[Key, Reading] = {}

    @cached_property
    def _usage(self) -> Usage:
        return Usage(self.state.corpus, self.state.candidates, self.state.mono)

    def read(self, segments: Sequence[Sequence[Key]]) -> Iterator[list[tuple[str, float]]]:
        """For all words of the segments in a row: their modern forms with log-probabilities, the best first."""
        keys = [key for segment in segments for key in segment]
        if not keys:
            return iter(())
        numbers = {key: at for at, key in enumerate(dict.fromkeys(keys))}
        readings, tokens = self._readings(list(numbers)), np.array([numbers[key] for key in keys])
        sizes = np.array([len(reading.forms) for reading in readings])
        slots, owners = spans_of((sizes.cumsum() - sizes)[tokens], sizes[tokens])
        probabilities, in_usage, trusted = np.concatenate([reading.facts for reading in readings])[slots].T
        places = np.repeat(np.arange(len(segments)), list(map(len, segments)))
        probabilities = self._in_context(probabilities, in_usage.astype(int), owners, places) * trusted
        odds = np.bincount(places, np.array([reading.modern_odds for reading in readings])[tokens])
        is_open = np.array([word not in self.labels.answers for word, _ in numbers])[tokens]
        modern = np.exp(-np.logaddexp(0, -odds - self.weights["modern"]))[places] * is_open
        probabilities *= 1 - modern[owners]
        probabilities[sizes[tokens].cumsum() - sizes[tokens]] += modern
        forms = np.array([form for reading in readings for form in reading.forms], object)
        order = best_first(owners, probabilities)
        order = order[probabilities[order] > 1e-4]
        found = list(zip(forms[slots[order]].tolist(), np.log(probabilities[order]).tolist(), strict=True))
        return (found[a:b] for a, b in pairwise([0, *np.bincount(owners[order]).cumsum().tolist()]))

    def forms(self, keys: list[Key]) -> list[dict[str, float]]:
        """The modern forms of words of old text, wherever they stand, with their probabilities.

        A word may be modern already, by the share of its uses that modern text would have too.
        """
        tables = []
        for forms, facts, modern_odds in self._readings(keys):
            modern = AS_IN_MODERN_TEXT * np.exp(min(modern_odds, 0))
            probabilities = (1 - modern) * facts[:, 0]
            probabilities[0] += modern
            tables.append(dict(zip(forms, (probabilities * facts[:, 2]).tolist(), strict=True)))
        return tables

    def _in_context(
        self, probabilities: np.ndarray, forms: np.ndarray, tokens: np.ndarray, places: np.ndarray
    ) -> np.ndarray:
        """The probabilities of the tokens' forms, given the best forms of their neighbours in the same place."""
        order = best_first(tokens, probabilities)
        best = forms[order[np.searchsorted(tokens, np.arange(len(places)))]]
        joined = places[1:] == places[:-1]
        before, after = np.r_[-1, np.where(joined, best[:-1], -1)], np.r_[np.where(joined, best[1:], -1), -1]
        fit = self._usage.fit_between(before[tokens], forms, after[tokens])
        return softmax_within(tokens, np.log(probabilities + 1e-30) + self.weights["neighbours"] * fit)

    def _readings(self, keys: list[Key]) -> list[Reading]:
        known = self._known if len(self._known) < MOST_REMEMBERED else {}
        new = [key for key in keys if key not in known]
        for weigh, own in (
            (self._of_corpus, [key for key in new if key[0] in self._rows]),
            (self._of_new, [key for key in new if key[0] not in self._rows]),
        ):
            if own:
                known.update(zip(own, self._packed(own, *weigh(own)), strict=True))
        self._known = known
        return [known[key] for key in keys]

    def _of_corpus(self, keys: list[Key]) -> tuple[Candidates, np.ndarray]:
        """The words' candidates, and the probability of each word in the corpus."""
        rows, (word, forms, probabilities) = (
            np.array([self._rows[word] for word, _ in keys]),
            self.state.candidates,
        )
        starts = np.searchsorted(word, rows)
        slots, owners = spans_of(starts, np.searchsorted(word, rows, "right") - starts)
        found = Candidates(owners, [forms[slot] for slot in slots.tolist()], probabilities[slots])
        return found, self.state.corpus.counts[rows].clip(1) / self._tokens

    def _of_new(self, keys: list[Key]) -> tuple[Candidates, np.ndarray]:
        words, capitals = [word for word, _ in keys], np.array([capital for _, capital in keys], int)
        edits, lexicon = self.state.edits, self.state.lexicon
        found = Candidates.of(
            [word, *(form for form in forms if lexicon.may_stand_for(word, form))]
            for word, forms in zip(words, search(words, edits, lexicon.trie), strict=True)
        )
        evidence = Evidence(
            Corpus(words, 0 * capitals, capitals, np.zeros((0, 3))), found, edits, lexicon, self._tokens
        )
        evidence.add_usage(self._usage.tokens[self._usage.numbers(found.forms)])
        written = np.bincount(found.word, np.exp(evidence.values["prior"] + evidence.values["channel"]))
        return found.scored(evidence.scores(self.weights)), written.clip(1e-300, 1 / self._tokens)

    def _modern_odds(
        self, words: list[str], prior: np.ndarray, as_read: np.ndarray, as_written: np.ndarray
    ) -> np.ndarray:
        """Half of any text is taken to be on the corpus's subject, and half on those of modern text."""
        edits = self.state.edits
        modern = (as_read + prior).clip(1e-300)
        old = as_written + prior * np.exp(edits.log_writing(edits.align(words, words)))
        return np.log(modern / old).clip(-MOST_FROM_A_WORD, MOST_FROM_A_WORD)

    def _packed(self, keys: list[Key], found: Candidates, old: np.ndarray) -> list[Reading]:
        tables = [
            {word: 0.0} | own
            for (word, _), own in zip(
                keys, found.likeliest(1, 1e-4).likeliest(MOST_CANDIDATES, 1.0).by_word(), strict=True
            )
        ]
        forms = [form for table in tables for form in table]
        priors, sizes = self.state.lexicon.priors(forms), np.array(list(map(len, tables)))
        labelled = np.repeat([bool(self.labels.forms(word)) for word, _ in keys], sizes)
        probabilities = [probability for table in tables for probability in table.values()]
        facts = np.column_stack(
            [probabilities, self._usage.numbers(forms), np.where(labelled, 1, trust(priors))]
        )
        itself = sizes.cumsum() - sizes
        as_read = self._usage.tokens[facts[itself, 1].astype(int)] / self._tokens
        odds = self._modern_odds(
            [word for word, _ in keys], np.exp(priors.log_probability[itself]), as_read, old
        )
        return list(
            map(Reading, map(list, tables), np.split(facts, sizes.cumsum()[:-1]), odds.tolist(), strict=False)
        )
