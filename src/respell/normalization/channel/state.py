"""All that a channel model holds, and the arrays that store it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.lexicon import Lexicon
from respell.text.folding import plain


@dataclass
class Labels:
    """What people have said about words of the corpus."""

    pairs: dict[str, dict[str, int]] = field(default_factory=dict)
    """How often each word had each modern form in normalized text."""
    answers: dict[str, str] = field(default_factory=dict)
    """Each word's modern form, wherever it stands. It has capitals only if they are part of its spelling."""

    def forms(self, word: str) -> list[str]:
        return [plain(self.answers[word])] if word in self.answers else list(self.pairs.get(word, ()))

    def words(self) -> set[str]:
        return self.pairs.keys() | self.answers.keys()


@dataclass
class State:
    corpus: Corpus
    candidates: Candidates
    """Of the corpus's words."""
    edits: Edits
    lexicon: Lexicon
    mono: Corpus
    """The modern text or word list that the user gave."""


def to_arrays(value: Any, name: str = "") -> dict[str, np.ndarray]:
    """Nested records and lists, by the paths to their arrays. Words become UTF-8."""
    if isinstance(value, np.ndarray):
        return {name: np.ascontiguousarray(value)}
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return {name: np.frombuffer(bytearray("".join(word + "\n" for word in value), "utf-8"), np.uint8)}
    if isinstance(value, list):
        parts = {str(at): each for at, each in enumerate(value)}
    else:
        parts = {key: getattr(value, key) for key in get_type_hints(type(value))}
    return {
        path: each for key, part in parts.items() for path, each in to_arrays(part, f"{name}/{key}").items()
    }


def from_arrays(kind: Any, arrays: Mapping[str, np.ndarray], name: str = "") -> Any:
    if kind is np.ndarray:
        return arrays[name]
    if kind == list[str]:
        return arrays[name].tobytes().decode().split("\n")[:-1]
    if get_origin(kind) is list:
        items = {
            path.removeprefix(f"{name}/").partition("/")[0] for path in arrays if path.startswith(f"{name}/")
        }
        return [from_arrays(get_args(kind)[0], arrays, f"{name}/{at}") for at in range(len(items))]
    return kind(
        **{key: from_arrays(part, arrays, f"{name}/{key}") for key, part in get_type_hints(kind).items()}
    )
