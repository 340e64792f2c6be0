"""The modern forms of a list of words, for programs that need no model folder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from respell.errors import RespellError
from respell.normalization.channel.corpus import Corpus, is_word
from respell.normalization.channel.reader import Reader
from respell.normalization.channel.state import Labels, State
from respell.normalization.data.splits import DataSettings
from respell.normalization.models.channel import ChannelSettings
from respell.normalization.unpaired.material import read_material
from respell.normalization.unpaired.module import ChannelModule, fit_quietly
from respell.normalization.unpaired.oracle import Oracle
from respell.normalization.unpaired.start import first_state
from respell.text.folding import composed, plain
from respell.text.frequencies import language_code

_READ_AT_ONCE = 10_000


class Modernizer(NamedTuple):
    data: DataSettings
    """Names the modern words. Its corpus is not read, and serves for messages."""
    settings: ChannelSettings

    def forms(
        self, words: Sequence[str], counts: np.ndarray, bigrams: np.ndarray, wanted: int
    ) -> list[dict[str, float]]:
        """Learn a channel from all words, and give the first `wanted` their forms, in lower case, with probabilities.

        `bigrams` is [bigrams, 3]: the numbers of a word and of its follower, and how often. It may have no rows.
        """
        keys = [plain(composed(word)) for word in words]
        readable = set(filter(is_word, keys))
        corpus = Corpus.merged([Corpus(keys, counts, 0 * counts, bigrams)]).commonest(0, readable)
        reader = self._train(self._first_state(corpus))
        own = [key for key in dict.fromkeys(keys[:wanted]) if key in readable]
        found: dict[str, dict[str, float]] = {}
        for start in range(0, len(own), _READ_AT_ONCE):
            part = own[start : start + _READ_AT_ONCE]
            found.update(zip(part, reader.forms([(key, False) for key in part]), strict=True))
        return [found.get(key, {key: 1.0}) for key in keys[:wanted]]

    def _first_state(self, corpus: Corpus) -> State:
        data = self.data
        try:
            language = language_code(data.language) if data.language else None
            material = replace(read_material(replace(data, corpus=None), Path()), corpus=corpus)
            return first_state(material, Labels(), data, language, self.settings.most_words, None)
        except RespellError as error:  # outside training, these settings stand in no group
            raise RespellError(re.sub(r"\bdata\.(?=language=|mono=)", "", str(error))) from error

    def _train(self, state: State) -> Reader:
        module = ChannelModule(state, Labels(), self.settings, Oracle({}, 0, 0, 0))
        fit_quietly(module)
        return Reader(module.state, module.labels, self.settings.weights)
