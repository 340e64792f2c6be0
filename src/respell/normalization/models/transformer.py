"""An encoder-decoder transformer, with two optional aids for small data: in-order attention and a copy gate."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.errors import require
from respell.normalization.models.base import (
    Batch,
    Candidate,
    Encoder,
    Model,
    ModelSettings,
    Request,
    SegmentCandidates,
)
from respell.normalization.models.batches import PAD, longest_first_batches
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.models.integers import converted, runs_in_integers
from respell.normalization.models.layers import Dropout
from respell.normalization.models.profile import Profile
from respell.normalization.models.search import Hypothesis, beam_search, word_candidates
from respell.normalization.models.tokenizer import END, START, BpeTokenizer, learn_bpe
from respell.normalization.models.transformer_cache import STRIDE, CachedDecoder, rounded_up
from respell.normalization.models.transformer_integers import with_integer_layers
from respell.normalization.models.transformer_layers import Layer, Memory, sinusoids
from respell.text.pairs import Pair

UNSEEN = -1e4  # added to the logits of what may not be attended to


@dataclass
class TransformerSettings(ModelSettings):
    encoder_layers: int
    decoder_layers: int
    heads: int
    width: int
    feed_forward: int
    label_smoothing: float
    in_order: bool
    copy_gate: bool
    beam: int
    beam_margin: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive(
            "encoder_layers", "decoder_layers", "heads", "width", "feed_forward", "beam", "beam_margin"
        )
        require(
            self.width % (2 * self.heads) == 0, "model.network.width must be a multiple of twice the heads"
        )
        require(0 <= self.label_smoothing < 1, "model.network.label_smoothing must be at least 0 and under 1")


class Transformer(Model):
    Settings = TransformerSettings
    loses_its_place = True
    positions: Tensor
    slopes: Tensor

    def __init__(self, settings: TransformerSettings, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__(settings, profile, vocabulary)
        width = settings.width
        shape = (width, settings.heads, settings.feed_forward, settings.dropout)
        self.tokenizer = BpeTokenizer(**vocabulary)
        self.embedding = nn.Embedding(self.tokenizer.size, width)  # shared by source, target and output
        self.tags = nn.Embedding(max(len(profile.tags), 1), width)
        self.encoder_layers = nn.ModuleList(
            Layer(*shape, crosses=False) for _ in range(settings.encoder_layers)
        )
        self.decoder_layers = nn.ModuleList(
            Layer(*shape, crosses=True) for _ in range(settings.decoder_layers)
        )
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.memory_norm: nn.Module | None = None  # for layers that read the encoder's states as bytes
        self.dropout = Dropout(settings.dropout)
        if settings.copy_gate:
            self.pointer = nn.Linear(width, width + 1)  # a query for the source, and the gate
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight, gain=0.7)
                nn.init.zeros_(module.bias)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        nn.init.normal_(self.tags.weight, std=0.5 if profile.tags else 0.0)
        self.register_buffer("positions", sinusoids(2 * settings.max_length + 64, width), persistent=False)
        # Each head pays for distance at its own rate, from neighbours only to most of the segment.
        slopes = torch.logspace(0, -3, settings.heads, base=2) * settings.in_order
        self.register_buffer("slopes", slopes.view(1, -1, 1, 1), persistent=False)

    @classmethod
    def learn_vocabulary(
        cls, pairs: Sequence[Pair], profile: Profile, ratio: float, start: dict[str, Any] | None
    ) -> dict[str, Any]:
        texts = [profile.fold(pair.source) for pair in pairs] + [pair.target for pair in pairs]
        learned = learn_bpe(texts, profile.alphabet + PLACEHOLDER, 1 if start else ratio)
        return (
            start | {"tokens": list(dict.fromkeys(start["tokens"] + learned["tokens"]))} if start else learned
        )

    def encoder(self, pairs: Sequence[Pair]) -> Encoder:
        longest = len(self.positions) - 1

        def encode(source: str, target: str) -> tuple[list[int], list[int]]:
            ids = [index for index in self.tokenizer.encode(target) if index < self.tokenizer.size]
            return self.encode_source(source), [*ids[:longest], END]

        return encode

    def encode_source(self, segment: str) -> list[int]:
        return [*self.tokenizer.encode(self.profile.fold(segment)), END]

    def embed(self, tokens: Tensor, places: Tensor) -> Tensor:
        return self.embedding(tokens) * self.settings.width**0.5 + self.positions[places]

    def read(self, source: Tensor, tag: Tensor) -> tuple[Tensor, list[Memory]]:
        """Encode [batch, length] ids: the states, and each decoder layer's keys and values of them."""
        places = _places(source)
        bias = _padding(source) - self.slopes * _offsets(places, source.shape[1]).abs()
        states = self.dropout(self.embed(source, places) + self.tags(tag)[:, None])
        for layer in self.encoder_layers:
            states = layer(states, bias)
        encoded = self.encoder_norm(states)
        normed = self.memory_norm(states) if self.memory_norm else encoded
        return encoded, [layer.get_submodule("cross").remember(normed) for layer in self.decoder_layers]  # type: ignore[operator]

    def write(
        self,
        tokens: Tensor,
        source: Tensor,
        encoded: Tensor,
        memories: Sequence[Memory],
        caches: Sequence[Memory] = (),
        firsts: Tensor | int = 0,
    ) -> Tensor:
        """Log-probabilities of the token after each of [batch, length] tokens, as [batch, length, vocabulary].

        With `caches`, each row's tokens go on from its position in [batch, 1] `firsts`.
        """
        places = _places(tokens) + firsts
        ahead = _offsets(places, caches[0][0].shape[2] if caches else tokens.shape[1])
        own_bias = (self.slopes * ahead).masked_fill(ahead > 0, UNSEEN)
        # The two sides drift apart as letters come and go, so distance costs less here.
        cross_bias = _padding(source) - 0.5 * self.slopes * _offsets(places, source.shape[1]).abs()
        states = self.dropout(self.embed(tokens, places))
        for depth, layer in enumerate(self.decoder_layers):
            cache = (caches[depth], places) if caches else None
            states = layer(states, own_bias, (memories[depth], cross_bias), cache)
        states = self.decoder_norm(states)
        scores = functional.linear(states, self.embedding.weight).float().log_softmax(-1)
        if not self.settings.copy_gate:
            return scores
        pointer = self.pointer(states)
        with torch.autocast(self.device.type, enabled=False):  # small bfloat16 products round by batch size
            focus = pointer[..., 1:].float() @ encoded.float().transpose(1, 2) * self.settings.width**-0.5
        focus = (focus + cross_bias[:, self.settings.heads // 2]).softmax(-1)
        copied = torch.zeros_like(scores).scatter_add(2, source[:, None].expand_as(focus), focus)
        return (torch.lerp(scores.exp(), copied, pointer[..., :1].float().sigmoid()) + 1e-9).log()

    def loss(self, batch: Batch) -> Tensor:
        previous = functional.pad(batch.target[:, :-1], (1, 0), value=START)
        scores = self.write(previous, batch.source, *self.read(batch.source, batch.tag))
        return functional.cross_entropy(
            scores.flatten(0, 1),
            batch.target.flatten(),
            ignore_index=PAD,
            label_smoothing=self.settings.label_smoothing,
        )

    def search_length(self, length: int) -> int:
        """A lone row that is shorter than a `STRIDE` would take a kernel that rounds otherwise."""
        return rounded_up(max(length, STRIDE), STRIDE // 2)

    def search_batches(self, lengths: Sequence[int], request: Request) -> Iterator[list[int]]:
        """Each hypothesis has keys and values of its own, so a beam takes fewer sources."""
        positions = self.search_positions() // math.isqrt(2 * request.beam(self.settings.beam) - 1)
        return longest_first_batches(lengths, positions, positions)

    def decode_batch(self, segments: list[str], source: Tensor, request: Request) -> list[SegmentCandidates]:
        sources = [[token for token in row if token != PAD] for row in source.tolist()]
        limits = [3 * len(row) // 2 + 10 for row in sources]
        integers = runs_in_integers(self, self.settings.width)
        network = converted(self, with_integer_layers) if integers else self
        decoder = CachedDecoder(network, source, request.tag)
        beam, margin = self.settings.beam, self.settings.beam_margin
        found = beam_search(decoder, sources, limits, (START, END), beam, margin, request)
        return [
            word_candidates(self.profile.fold(segment), map(self._scored_parts, hypotheses))
            for segment, hypotheses in zip(segments, found, strict=True)
        ]

    def _scored_parts(self, hypothesis: Hypothesis) -> list[Candidate]:
        return list(zip((self.tokenizer.tokens[i] for i in hypothesis.tokens), hypothesis.steps, strict=True))


def _padding(source: Tensor) -> Tensor:
    return (source == PAD)[:, None, None] * UNSEEN


def _places(tokens: Tensor) -> Tensor:
    return torch.arange(tokens.shape[1], device=tokens.device)[None]


def _offsets(places: Tensor, keys: int) -> Tensor:
    """How far each key lies ahead of each of [batch, queries] places, as [batch, 1, queries, keys]."""
    return torch.arange(keys, device=places.device) - places[:, None, :, None]


MODEL = Transformer
