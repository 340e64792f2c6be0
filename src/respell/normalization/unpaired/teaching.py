"""Pairs for a network, from a corpus that has none: a channel reads it, and what it is sure of is kept."""

import logging
import re
from collections.abc import Container, Sequence
from itertools import groupby, islice
from pathlib import Path

from respell.normalization.channel.corpus import word_spans
from respell.normalization.data.splits import DataSettings
from respell.normalization.models.channel import Channel, ChannelSettings
from respell.normalization.normalizer import Normalizer
from respell.normalization.unpaired.job import channel_of
from respell.normalization.unpaired.material import read_material
from respell.normalization.unpaired.module import ChannelModule, fit_quietly
from respell.normalization.unpaired.oracle import Oracle
from respell.normalization.unpaired.start import first_state
from respell.text.analysis import Analysis, Word
from respell.text.folding import APOSTROPHES, plain
from respell.text.frequencies import language_code
from respell.text.pairs import Pair

SURE = 0.6
COMMON_WORDS = 60_000
"""Of the lexicon. Its rarer words hold many old spellings."""
_MARKS = re.compile(f"[{APOSTROPHES}-]")
log = logging.getLogger(__name__)


def taught_pairs(data: DataSettings, settings: ChannelSettings, folder: Path) -> list[Pair]:
    """`folder` is the run's, which is no part of a corpus around it."""
    language = language_code(data.language) if data.language else None
    material = read_material(data, folder)
    state = first_state(material, material.labels, data, language, settings.most_words, None)
    log.info("a channel model is learning to read the corpus")
    module = ChannelModule(state, material.labels, settings, Oracle({}, 0, 0, 0))
    fit_quietly(module)
    return sure_pairs(channel_of(module, language), material.lines)


def sure_pairs(teacher: Channel, lines: Sequence[str]) -> list[Pair]:
    """The stretches of words that it is sure of."""
    common = {*islice(teacher.state.lexicon.words, COMMON_WORDS)}
    common.update(form for forms in teacher.labels.pairs.values() for form in forms)
    pairs = []
    for reading in Normalizer(teacher).analyze(lines):
        for sure, group in groupby((_lesson(reading, word, common) for word in reading.words), bool):
            words = list(filter(None, group))
            if sure and len(words) > 1:
                source, target = map(" ".join, zip(*words, strict=True))
                pairs.append(Pair(source, target))
    return pairs


def _lesson(reading: Analysis, word: Word, common: Container[str]) -> tuple[str, str] | None:
    """A word that stays unknown is more often a miss than right, unless it is a name.

    A channel knows little of hyphens and apostrophes, so a mark goes only where letters take its place.
    """
    old, new = reading.source[slice(*word.source_span)], reading.target[slice(*word.target_span)]
    is_name = old == new and old.istitle() and word.source_span[0] > 0
    is_known = all(plain(new[start:end]) in common for start, end in word_spans(new))
    if word.confidence < SURE or not (is_known or is_name):
        return None
    if _MARKS.findall(old) == _MARKS.findall(new):
        return old, new
    if _MARKS.sub("", old) == _MARKS.sub("", new):
        return old, old
    return None if "-" in old or set(_MARKS.findall(new)) - set(old) else (old, new)
