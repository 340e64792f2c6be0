"""Pairs for a network, from a corpus that has none: a channel reads it, and what it is sure of is kept."""

import logging
from collections.abc import Container, Iterator
from itertools import groupby, islice
from pathlib import Path

from respell.normalization.data.splits import DataSettings
from respell.normalization.models.channel import ChannelSettings
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranking.lexicon import lexicon_words
from respell.normalization.unpaired.job import channel_of
from respell.normalization.unpaired.material import read_material
from respell.normalization.unpaired.module import ChannelModule, fit_quietly
from respell.normalization.unpaired.oracle import Oracle
from respell.normalization.unpaired.start import first_state
from respell.text.analysis import Analysis, Word
from respell.text.frequencies import language_code
from respell.text.pairs import Pair

SURE = 0.6
COMMON_WORDS = 60_000
"""Of the lexicon. Its rarer words hold many old spellings."""
log = logging.getLogger(__name__)


def taught_pairs(data: DataSettings, settings: ChannelSettings, folder: Path) -> list[Pair]:
    """`folder` is the run's, which is no part of a corpus around it."""
    language = language_code(data.language) if data.language else None
    material = read_material(data, folder)
    state = first_state(material, material.labels, data, language, settings.most_words, None)
    log.info("a channel model is learning to read the corpus")
    module = ChannelModule(state, material.labels, settings, Oracle({}, 0, 0, 0))
    fit_quietly(module)
    common = {*islice(module.state.lexicon.words, COMMON_WORDS)}
    common.update(word for pair in material.splits.train for word in lexicon_words(pair.target))
    readings = Normalizer(channel_of(module, language)).analyze(material.lines)
    return [pair for reading in readings for pair in _sure_stretches(reading, common)]


def _sure_stretches(reading: Analysis, common: Container[str]) -> Iterator[Pair]:
    """A word that stays unknown is more often a miss than right, unless it is a name."""

    def is_sure(word: Word) -> bool:
        old, new = reading.source[slice(*word.source_span)], reading.target[slice(*word.target_span)]
        is_known = word.confidence >= SURE and all(each in common for each in lexicon_words(new))
        return is_known or (
            old == new and old.istitle() and word.source_span[0] > 0 and word.confidence >= SURE
        )

    for sure, group in groupby(reading.words, is_sure):
        words = list(group)
        if sure and len(words) > 1:
            source = reading.source[words[0].source_span[0] : words[-1].source_span[1]]
            yield Pair(source, reading.target[words[0].target_span[0] : words[-1].target_span[1]])
