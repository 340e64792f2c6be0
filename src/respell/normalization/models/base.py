"""What a model in the zoo provides. Models see short, clean segments; `Normalizer` handles real text."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from respell.errors import require
from respell.normalization.profile import Profile
from respell.text.pairs import Pair

PAD = 0

Reading = tuple[str, float]
"""What a word and the space after it may become, with its log-probability."""
Spelling = list[list[Reading]]
"""For each of a segment's `spaced_words`, its readings, the best first."""
Encoder = Callable[[str, str], tuple[list[int], list[int]]]
"""Turns a training source and target into ids."""


class Request(NamedTuple):
    tag: int = 0
    wide: bool = False
    """Keep unlikely readings too, because a reranker will judge them."""
    temperature: float = 0.0
    generator: torch.Generator | None = None


class Batch(NamedTuple):
    source: Tensor  # [batch, source length], padded with PAD
    target: Tensor  # [batch, target length], padded with PAD
    tag: Tensor  # [batch]


@dataclass
class ModelSettings:
    max_length: int = 200
    dropout: float = 0.0

    def __post_init__(self) -> None:
        require(8 <= self.max_length <= 1000, "model.network.max_length must be from 8 to 1000")
        require(0 <= self.dropout < 1, "model.network.dropout must be at least 0 and under 1")

    def sized(self, characters: int) -> Self:
        """These settings, with any that were left open chosen for this much training text."""
        return self

    def require_positive(self, *names: str) -> None:
        for name in names:
            require(getattr(self, name) > 0, f"model.network.{name} must be above 0")


class Model(nn.Module, ABC):
    Settings: ClassVar[type[ModelSettings]]

    def __init__(self, settings: Any, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        self.profile = profile
        self.vocabulary = vocabulary

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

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
    def spell_batch(self, segments: list[str], source: Tensor, request: Request) -> list[Spelling]:
        """Spell segments, given as [batch, length] ids too. No row's result may depend on another row."""

    def inherit(self, parent: "Model") -> None:
        """Take the weights of a model with a smaller vocabulary. Outputs that it lacked start out unlikely."""
        own = self.state_dict()
        for name, weights in parent.state_dict().items():
            own[name][: len(weights)] = weights
            if name.endswith("bias"):
                own[name][len(weights) :] = weights.min() - 2

    def spell(self, segments: Sequence[str], request: Request) -> list[Spelling]:
        encoded = [self.encode_source(segment) for segment in segments]
        spellings: list[Spelling] = [[] for _ in segments]
        on_gpu = self.device.type == "cuda"
        fast = self.device.type == "cpu" and has_fast_bfloat16()
        with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, enabled=fast):
            for rows in _same_shape_batches(encoded, 100_000 if on_gpu else 6_000):
                source = pad([encoded[row] for row in rows], padded_length(len(encoded[rows[0]])))
                batch = self.spell_batch([segments[row] for row in rows], source.to(self.device), request)
                for row, spelling in zip(rows, batch, strict=True):
                    spellings[row] = spelling
        return spellings


def has_fast_bfloat16() -> bool:
    """Whether this processor multiplies in bfloat16 itself. Elsewhere bfloat16 is slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()


def padded_length(length: int) -> int:
    """Padding follows from a segment's own length, so even rounding cannot depend on its neighbours."""
    step = 4 if length < 16 else 8 if length < 64 else 16
    return (length // step + 1) * step


def pad(rows: Sequence[Sequence[int]], length: int) -> Tensor:
    padded = np.full((len(rows), length), PAD, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded)


def _same_shape_batches(encoded: Sequence[Sequence[int]], positions: int) -> Iterator[list[int]]:
    buckets = defaultdict(list)
    for row, ids in enumerate(encoded):
        buckets[padded_length(len(ids))].append(row)
    for length, rows in buckets.items():
        size = max(positions // length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
