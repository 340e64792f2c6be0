"""A noisy channel, learned from a corpus without pairs. `normalization/channel/` does the work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from respell.errors import require
from respell.normalization.channel.certainty import Certainty
from respell.normalization.channel.corpus import word_spans
from respell.normalization.channel.reader import Key, Reader
from respell.normalization.channel.state import Labels, State, from_arrays, to_arrays
from respell.normalization.models.base import BaseModel, Candidate, Request, SegmentCandidates
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.models.profile import Profile
from respell.text.align import spaced_words
from respell.text.folding import APOSTROPHES, lower, plain, print_forms_beyond


@dataclass
class ChannelSettings:
    """See conf/model/channel.yaml."""

    max_length: int
    most_words: int
    rounds: int
    tolerance: float
    weights: dict[str, float]

    def __post_init__(self) -> None:
        for name in ("max_length", "most_words", "rounds"):
            require(getattr(self, name) > 0, f"model.network.{name} must be above 0")


class Channel(BaseModel):
    """The vocabulary holds the language's code, the labels that it has learned from, and the answers since."""

    Settings = ChannelSettings
    learns_tokenizer = False
    holds_words = "the words of the corpus and of the modern text, with their counts and their neighbours"
    state: State

    def __init__(self, settings: ChannelSettings, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__(settings, profile, vocabulary)
        self.labels = Labels(vocabulary["pairs"], {})
        self.follow({})

    @property
    def answers(self) -> Mapping[str, str]:
        return self.labels.answers

    def follow(self, answers: Mapping[str, str]) -> None:
        learned, withdrawn = self.vocabulary["answers"], self.withdrawn()
        said = self.unlearned() | dict(answers)
        unlearned = {word: form for word, form in said.items() if form != learned.get(word, "")}
        self.vocabulary = self.vocabulary | {"unlearned": unlearned}
        self.labels.answers = {word: form for word, form in (learned | unlearned).items() if form}
        if self.withdrawn() != withdrawn:
            vars(self).pop("_reader", None)

    def unlearned(self) -> dict[str, str]:
        """The answers since it was trained. An empty one takes back what it has learned."""
        return dict(self.vocabulary.get("unlearned", {}))

    def withdrawn(self) -> list[str]:
        return [word for word, form in self.unlearned().items() if not form]

    @cached_property
    def certainty(self) -> Certainty:
        return Certainty(self.state, self.labels)

    def seen(self, word: str) -> Mapping[str, int]:
        return {_typeset(form, word) + " ": uses for form, uses in self.certainty.uses(plain(word)).items()}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_reader"}

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def stored_state(self) -> dict[str, Tensor]:
        return {name: torch.tensor(array) for name, array in to_arrays(self.state).items()}

    def load_stored(self, state: dict[str, Tensor]) -> None:
        self.state = from_arrays(State, {name: tensor.numpy() for name, tensor in state.items()})

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.state, self.labels, self.settings.weights, set(self.withdrawn()))

    @cached_property
    def _print_forms(self) -> dict[int, str]:
        """A long s or a ligature that the corpus never had stands for its plain letters."""
        letters = "".join(set("".join(self.state.corpus.words)))
        return print_forms_beyond({*letters, *letters.upper()})

    def decode(self, segments: Sequence[str], request: Request) -> list[SegmentCandidates]:
        require(not request.temperature, "a channel model gives its likeliest spelling, and cannot sample")
        split = [list(map(_layout, spaced_words(each.translate(self._print_forms)))) for each in segments]
        found = self._reader.read([_opened([key for word in words for key in word.keys]) for words in split])
        return [[_candidates(word, found) for word in words] for words in split]


class _Layout(NamedTuple):
    """A stretch without spaces, in lower case."""

    keys: tuple[Key, ...]
    words: tuple[str, ...]
    around: tuple[str, ...]
    """What stands before each word, and after the last."""


@lru_cache(maxsize=100_000)
def _layout(text: str) -> _Layout:
    """Beside hidden letters, as in `viiii`, there is no word."""
    spans = [(a, b) for a, b in word_spans(text) if 2 * PLACEHOLDER not in text[max(a - 2, 0) : b + 2]]
    folded, edges = lower(text), [0, *chain.from_iterable(spans), len(text)]
    parts = tuple(folded[a:b] for a, b in pairwise(edges))
    return _Layout(tuple((plain(text[a:b]), text[a].isupper()) for a, b in spans), parts[1::2], parts[::2])


def _opened(keys: list[Key]) -> list[Key]:
    """The capital that opens a segment marks no name."""
    return [(word, False) for word, _ in keys[:1]] + keys[1:]


def _candidates(layout: _Layout, found: Iterator[list[Candidate]]) -> list[Candidate]:
    """The best form of each word, with the other forms of the last one."""
    _, words, around = layout
    head, total = around[0], 0.0
    if not words:
        return [(head, total)]
    for place in range(1, len(words)):
        form, score = next(found)[0]
        head, total = head + _typeset(form, words[place - 1]) + around[place], total + score
    return [(head + _typeset(form, words[-1]) + around[-1], total + score) for form, score in next(found)]


def _typeset(form: str, source: str) -> str:
    """With the source's kind of apostrophe."""
    if source.isalpha():
        return form
    if form == plain(source):
        return source
    return form.replace("'", next((each for each in source if each in APOSTROPHES), "'"))


MODEL = Channel
