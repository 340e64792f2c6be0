"""The arrays that store a reranker's words and n-gram models."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from respell.normalization.reranking.lexicon import LEXICONS, LanguageLexicon, Lexicon, SeenWords
from respell.text.ngrams import Level, NgramModel

SEEN = "memory"  # what the file calls the seen-word table
ADDED = "added"
WORDS = "words.zlib"
Arrays = Mapping[str, np.ndarray]


def to_arrays(lexicons: dict[str, Lexicon], seen: SeenWords) -> dict[str, np.ndarray]:
    parts: dict[str, Lexicon | SeenWords] = {**lexicons, SEEN: seen}
    words: dict[str, Any] = {}
    for name, part in parts.items():
        words |= (
            {name: part.code, ADDED: part.added} if isinstance(part, LanguageLexicon) else {name: part.words}
        )
    contents = {WORDS: zlib.compress(json.dumps(words, ensure_ascii=False, sort_keys=True).encode())}
    for name, part in parts.items():
        for order, level in enumerate(part.ngrams.levels):
            contents |= {f"{name}.{order}.{column}": each for column, each in enumerate(level.packed())}
    return {name: np.frombuffer(content, np.uint8) for name, content in contents.items()}


def from_arrays(arrays: Arrays) -> tuple[dict[str, Lexicon], SeenWords]:
    words = stored_words(arrays)
    lexicons = {
        name: LanguageLexicon(own, words.get(ADDED))
        if isinstance(own, str)
        else Lexicon(_ngrams(arrays, name), own)
        for name in LEXICONS
        if (own := words.get(name)) is not None
    }
    return lexicons, SeenWords(_ngrams(arrays, SEEN), words[SEEN])


def stored_words(arrays: Arrays) -> dict[str, Any]:
    """The words of each lexicon and of the seen-word table. Older files compress nothing."""
    return json.loads(
        zlib.decompress(arrays[WORDS].tobytes()) if WORDS in arrays else arrays["words"].tobytes()
    )


def _ngrams(arrays: Arrays, name: str) -> NgramModel:
    orders = sorted({key.rpartition(".")[0] for key in arrays if key.startswith(f"{name}.")})
    if WORDS not in arrays:
        return NgramModel(
            [Level(*(arrays[f"{n}.{field}"] for field in Level._fields)) for n in orders]
        ).rounded()
    return NgramModel(
        [Level.unpack([arrays[f"{n}.{column}"].tobytes() for column in range(6)]) for n in orders]
    )
