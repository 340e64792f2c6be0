"""What a model in the zoo provides. Models see short, clean segments; `Normalizer` handles real text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from respell.errors import require
from respell.normalization.models.batches import (
    on_all_cores,
    pad,
    padded_length,
    same_length_batches,
)
from respell.normalization.models.layers import tied_weights
from respell.normalization.models.profile import Profile
from respell.text.pairs import Pair

Candidate = tuple[str, float]
"""What a word and the space after it may become, with its log-probability."""
SegmentCandidates = list[list[Candidate]]
"""For each of a segment's `spaced_words`, its candidates, the best first."""
Encoder = Callable[[str, str], tuple[list[int], list[int]]]
"""Turns a training source and target into ids."""


class Request(NamedTuple):
    tag: int = 0
    wide: Callable[[str], float] | None = None
    """Given a word's best candidate, how far behind it a reranker still wants others, in log-probability."""
    greedy: bool = False
    """Search without a beam, as the check after each epoch does."""
    temperature: float = 0.0
    generator: torch.Generator | None = None

    def beam(self, usual: int) -> int:
        """The width of the search, for a model whose own is `usual`."""
        return 1 if self.greedy or self.temperature else usual

    def fork(self) -> Self:
        """The request for one batch. Batches run in any order, so each draws from a generator of its own."""
        if self.generator is None:
            return self
        device = self.generator.device
        seed = torch.randint(2**62, [], generator=self.generator, device=device)
        return self._replace(generator=torch.Generator(device).manual_seed(int(seed)))


class Batch(NamedTuple):
    source: Tensor  # [batch, source length], padded with PAD
    target: Tensor  # [batch, target length], padded with PAD
    tag: Tensor  # [batch]


@dataclass
class ModelSettings:
    max_length: int
    dropout: float

    def __post_init__(self) -> None:
        require(8 <= self.max_length <= 1000, "model.network.max_length must be from 8 to 1000")
        require(0 <= self.dropout < 1, "model.network.dropout must be at least 0 and under 1")

    def sized(self, characters: int) -> Self:
        """These settings, with any that were left open chosen for this much training text."""
        return self

    def copies(self, characters: int) -> int:
        """How often an epoch without synthetic pairs reads this much training text."""
        return 1

    def require_positive(self, *names: str) -> None:
        for name in names:
            require(getattr(self, name) > 0, f"model.network.{name} must be above 0")


class BaseModel(nn.Module, ABC):
    """What it takes to run a model and to store it, however it was trained."""

    loaded_as = "(unsaved)"
    """What a document calls the model. Loading it from a folder sets this."""
    Settings: ClassVar[type[Any]]
    learns_tokenizer: ClassVar[bool] = True
    """Whether training reads `tokenizer.vocab_ratio`."""
    holds_words: ClassVar[str | None] = None
    """What the stored state tells of the training text, for the card."""
    loses_its_place: ClassVar[bool] = False
    """Whether it drops or repeats words in a segment that is longer than its training lines."""

    def __init__(self, settings: Any, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        self.profile = profile
        self.vocabulary = vocabulary

    @classmethod
    def stored_name(cls) -> str:
        """A module of the zoo, or else `module:Class`."""
        package, _, module = cls.__module__.rpartition(".")
        return module if package == __name__.rpartition(".")[0] else f"{cls.__module__}:{cls.__qualname__}"

    @property
    def name(self) -> str:
        return self.stored_name()

    @property
    def segment_length(self) -> int:
        """The most characters that it is given at once."""
        limit, usual = self.settings.max_length, self.profile.usual_length
        return min(limit, usual) if usual and self.loses_its_place else limit

    @property
    def base_model(self) -> str | None:
        """The pretrained network that this one began as, for its card."""
        return None

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def answers(self) -> Mapping[str, str]:
        """The modern forms that a person has given for words. They outrank `decode` and the guards."""
        return {}

    def seen(self, word: str) -> Mapping[str, int] | None:
        """A word's spellings as pieces, each with how many uses speak for it; None if the model keeps no count."""
        return None

    def follow(self, answers: Mapping[str, str]) -> None:
        """Take these later answers, if it is a model that asks questions. An empty one takes an answer back."""

    @abstractmethod
    def stored_state(self) -> dict[str, Tensor]: ...

    @abstractmethod
    def load_stored(self, state: dict[str, Tensor]) -> None: ...

    @abstractmethod
    def decode(self, segments: Sequence[str], request: Request) -> list[SegmentCandidates]: ...


class Model(BaseModel):
    """A network that learns from pairs, by gradients."""

    Settings: ClassVar[type[ModelSettings]]
    stored_dtype: ClassVar[torch.dtype] = torch.float16
    """The precision of floating-point weights in the model folder. Other tensors are stored as they are."""
    writes_case: ClassVar[bool] = False
    """Whether training targets keep their capitals where `Profile.carries_case`. Candidates never have them there."""

    @classmethod
    def for_training(
        cls, settings: Any, profile: Profile, pairs: Sequence[Pair], ratio: float, parent: Model | None
    ) -> Self:
        """The model that training on these masked pairs starts from. `parent` is one to fine-tune."""
        vocabulary = cls.learn_vocabulary(pairs, profile, ratio, parent.vocabulary if parent else None)
        model = cls(settings, profile, vocabulary)
        if parent:
            model.inherit(parent)
        return model

    @classmethod
    @abstractmethod
    def learn_vocabulary(
        cls, pairs: Sequence[Pair], profile: Profile, ratio: float, start: dict[str, Any] | None
    ) -> dict[str, Any]:
        """The vocabulary, as JSON. When fine-tuning, what is in `start` keeps its ids."""

    @abstractmethod
    def encoder(self, pairs: Sequence[Pair]) -> Encoder:
        """The function that encodes examples like these training pairs."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def encode_source(self, segment: str) -> list[int]: ...

    @abstractmethod
    def decode_batch(self, segments: list[str], source: Tensor, request: Request) -> list[SegmentCandidates]:
        """Decode segments, given as [batch, length] ids too. No row's result may depend on another row."""

    def stored_state(self) -> dict[str, Tensor]:
        """The state as the model folder holds it, with each shared parameter once."""
        ties = tied_weights(self)
        return {
            name: tensor.to("cpu", self.stored_dtype if tensor.is_floating_point() else tensor.dtype)
            for name, tensor in self.state_dict().items()
            if name not in ties
        }

    def load_stored(self, state: dict[str, Tensor]) -> None:
        self.load_state_dict(state | {name: state[first] for name, first in tied_weights(self).items()})

    def inherit(self, parent: Model) -> None:
        """Take the weights of a model with a smaller vocabulary. Outputs that it lacked start out unlikely."""
        own = self.state_dict()
        for name, weights in parent.state_dict().items():
            own[name][: len(weights)] = weights
            if name.endswith("bias"):
                own[name][len(weights) :] = weights.min() - 2
            elif name.removesuffix("weight") + "bias" in own:
                # Long training can sink all logits far below 0. Their mean is never the highest.
                own[name][len(weights) :] = weights.mean(0)

    def search_length(self, length: int) -> int:
        """The length that a source is padded to for `decode_batch`."""
        return padded_length(length)

    def search_positions(self) -> int:
        """The most source ids, with padding, in a batch for `decode_batch`."""
        return 100_000 if self.device.type == "cuda" else 6_000

    def search_batches(self, lengths: Sequence[int], request: Request) -> Iterator[list[int]]:
        """The indices of each batch's sources, from their padded lengths. None is longer than its batch's first."""
        return same_length_batches(lengths, self.search_positions())

    def decode(self, segments: Sequence[str], request: Request) -> list[SegmentCandidates]:
        encoded = [self.encode_source(segment) for segment in segments]
        lengths = [self.search_length(len(ids)) for ids in encoded]
        device = self.device

        def decode_rows(rows: list[int], own: Request) -> list[SegmentCandidates]:
            source = pad([encoded[row] for row in rows], lengths[rows[0]]).to(device)
            return self.decode_batch([segments[row] for row in rows], source, own)

        batches = list(self.search_batches(lengths, request))
        tasks = [partial(decode_rows, rows, request.fork()) for rows in batches]
        decoded: list[SegmentCandidates] = [[] for _ in segments]
        for rows, batch in zip(batches, on_all_cores(tasks, device), strict=True):
            for row, segment_candidates in zip(rows, batch, strict=True):
                decoded[row] = segment_candidates
        return decoded
