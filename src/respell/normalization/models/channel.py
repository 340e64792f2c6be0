"""A noisy channel, learned from a corpus without pairs. `normalization/channel/` does the work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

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
from respell.text.folding import APOSTROPHES, PRINT_FORMS, lower, plain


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
        letters = set("".join(self.state.corpus.words))
        return {ord(form): spelled for form, spelled in PRINT_FORMS.items() if lower(form) not in letters}

    def decode(self, segments: Sequence[str], request: Request) -> list[SegmentCandidates]:
        require(not request.temperature, "a channel model gives its likeliest spelling, and cannot sample")
        split = [spaced_words(segment.translate(self._print_forms)) for segment in segments]
        spans = {word: _readable(word) for words in split for word in words}
        keys = {word: [(plain(word[a:b]), word[a].isupper()) for a, b in own] for word, own in spans.items()}
        found = iter(
            self._reader.read([_opened([key for word in words for key in keys[word]]) for words in split])
        )
        return [[_candidates(lower(word), spans[word], found) for word in words] for words in split]


def _opened(keys: list[Key]) -> list[Key]:
    """The capital that opens a segment marks no name."""
    return [(word, False) for word, _ in keys[:1]] + keys[1:]


def _readable(word: str) -> list[tuple[int, int]]:
    """The spans of the words in a stretch without spaces, but for those beside hidden letters, as in `viiii`."""
    return [(a, b) for a, b in word_spans(word) if 2 * PLACEHOLDER not in word[max(a - 2, 0) : b + 2]]


def _candidates(word: str, spans: list[tuple[int, int]], found: Iterator[list[Candidate]]) -> list[Candidate]:
    """The best form of each span, with the other forms of the last one."""
    if not spans:
        return [(word, 0.0)]
    *first, last = islice(found, len(spans))
    head, total = word[: spans[0][0]], 0.0
    for (start, end), (following, _), ((form, score), *_) in zip(spans, spans[1:], first, strict=False):
        head, total = head + _typeset(form, word[start:end]) + word[end:following], total + score
    start, end = spans[-1]
    return [(head + _typeset(form, word[start:end]) + word[end:], total + score) for form, score in last]


def _typeset(form: str, source: str) -> str:
    """With the source's kind of apostrophe."""
    if source.isalpha():
        return form
    if form == plain(source):
        return source
    return form.replace("'", next((each for each in source if each in APOSTROPHES), "'"))


MODEL = Channel
