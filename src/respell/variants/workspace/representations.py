"""Steps 2 and 3: the words as the classifier sees them, with alternations, vectors and neighbours."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from respell.variants.active.cycle import Candidates, LearningCycle
from respell.variants.arrays import Floats, Ints, load_arrays, save_arrays
from respell.variants.candidates import neighbours
from respell.variants.candidates.pairs import NO_PAIRS, pack, union
from respell.variants.candidates.shortlist import is_long
from respell.variants.candidates.vectors import by_vector
from respell.variants.corpus.lowercasing import lower
from respell.variants.corpus.spellings import Spellings
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.features.alternations import Alternations
from respell.variants.features.measures import Features
from respell.variants.features.modern import ModernForms
from respell.variants.features.usage import Usage
from respell.variants.labels.scheme import ordered
from respell.variants.labels.sheets import Sheets
from respell.variants.model.encoders import CharacterEncoder, Encoder, PretrainedEncoder, choose_device
from respell.variants.settings import Settings
from respell.variants.workspace.files import (
    ALTERNATIONS,
    BOOTSTRAP_FILE,
    CANDIDATES,
    EMBEDDINGS,
    GUESSES,
    WORD_ARRAYS,
)

log = logging.getLogger(__name__)

MINED_NEIGHBOURS = 15
"""The prior's weights were fitted to statistics from this many neighbours."""


class Representations:
    """Makes each result from the stored ones before it, and loads them when they are first needed."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings

    @cached_property
    def _words(self) -> dict[str, np.ndarray]:
        return load_arrays(self.folder / WORD_ARRAYS)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_arrays(self._words)

    @cached_property
    def modern(self) -> ModernForms | None:
        return ModernForms.from_arrays(self._words)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.vocabulary.words)

    @cached_property
    def _similar(self) -> Ints:
        return neighbours.by_edits(self.spellings, MINED_NEIGHBOURS, self.settings.neighbours.exact_below)

    @cached_property
    def features(self) -> Features:
        words = self._words
        usage = (
            Usage(self.spellings, words["bigrams"], words["bigram_counts"]) if "bigrams" in words else None
        )
        alternations = Alternations(**load_arrays(self.folder / ALTERNATIONS))
        return Features(self.spellings, self.vocabulary.frequencies, alternations, usage, self.modern)

    @cached_property
    def vectors(self) -> Floats:
        return load_arrays(self.folder / EMBEDDINGS)["vectors"]

    @cached_property
    def candidates(self) -> Candidates:
        stored = load_arrays(self.folder / CANDIDATES)
        return Candidates(stored["pairs"], stored["nearest"])

    def new_cycle(self) -> LearningCycle:
        candidates = self.candidates
        if is_long(candidates.pairs):
            candidates = candidates._replace(guesses=load_arrays(self.folder / GUESSES)["guesses"])
        return LearningCycle(self.features, self.vectors, candidates, self._encoder, self.settings)

    def _encoder(self) -> Encoder:
        settings = self.settings
        if settings.encoder.pretrained:
            return PretrainedEncoder(self.vocabulary.words, settings.encoder, choose_device(settings.device))
        encoder = CharacterEncoder(self.spellings, settings.encoder.dimension, settings.seed)
        encoder.table.data = torch.from_numpy(load_arrays(self.folder / EMBEDDINGS)["table"])
        return encoder

    def mine(self) -> None:
        save_arrays(self.folder / ALTERNATIONS, vars(Alternations.mine(self.spellings, self._similar)))

    def embed(self) -> None:
        settings = self.settings.encoder
        if settings.pretrained:
            arrays = {"vectors": self._encoder().embed()}
        else:
            encoder = CharacterEncoder(self.spellings, settings.dimension, self.settings.seed)
            encoder.learn(self._similar, self.features.guess(self._similar))
            arrays = {"vectors": encoder.embed(), "table": encoder.table.detach().numpy()}
        save_arrays(self.folder / EMBEDDINGS, arrays)
        log.info("embeddings: %d numbers a word, from %s", arrays["vectors"].shape[1], settings.name)

    def search(self, sheets: Sheets) -> None:
        settings = self.settings.neighbours
        found = by_vector(
            self.vectors, settings.by_vector, settings.exact_below, self.settings.seed, self.settings.device
        )
        if settings.by_edits == MINED_NEIGHBOURS:
            similar = self._similar
        else:
            similar = neighbours.by_edits(self.spellings, settings.by_edits, settings.exact_below)
        pairs = union(found.pairs(), similar, self.modern.pairs() if self.modern else NO_PAIRS)

        distances = np.maximum(1 - found.similarities[:, 0].astype(float), 0).round(6)
        order = np.argsort(distances, kind="stable")
        order = order[found.neighbours[order, 0] >= 0]
        nearest = found.neighbours[order, 0]
        self._write_bootstrap(sheets, order, nearest, distances[order])
        save_arrays(self.folder / CANDIDATES, {"pairs": pairs, "nearest": pack(order, nearest)})
        log.info(
            f"neighbours: {len(pairs):,} candidate pairs; search: {found.method}, recall {found.recall:.3f}"
        )

    def guess(self) -> None:
        save_arrays(self.folder / GUESSES, {"guesses": self.features.guess(self.candidates.pairs)})

    def _write_bootstrap(self, sheets: Sheets, tokens: Ints, nearest: Ints, distances: Floats) -> None:
        sheets.take_own()
        words, labels, rows = self.vocabulary.words, sheets.store.current(), []
        columns = (tokens, self.vocabulary.frequencies[tokens], nearest, distances)
        for a, frequency, b, distance in zip(*(column.tolist() for column in columns), strict=True):
            label = labels.get(ordered(words[a], words[b]), "")
            rows.append(
                (words[a], frequency, words[b], distance, label, int(lower(words[a]) == lower(words[b])))
            )
        sheets.write(BOOTSTRAP_FILE, rows)
