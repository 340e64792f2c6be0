"""An encoder-decoder transformer, with two optional aids for small data: in-order attention and a copy gate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.errors import require
from respell.normalization.models.base import PAD, Batch, Encoder, Model, ModelSettings, Request, Spelling
from respell.normalization.models.layers import Dropout
from respell.normalization.models.transformer_layers import Layer, sinusoids
from respell.normalization.profile import PLACEHOLDER, Profile
from respell.normalization.search import Hypothesis, beam_search
from respell.normalization.tokenizer import END, START, BpeTokenizer, learn_bpe
from respell.text.align import word_pieces
from respell.text.folding import tidy
from respell.text.pairs import Pair

BLOCKED = -1e4


@dataclass
class TransformerSettings(ModelSettings):
    encoder_layers: int = 4
    decoder_layers: int = 4
    heads: int = 4
    width: int = 256
    feed_forward: int = 1024
    label_smoothing: float = 0.1
    in_order: bool = False
    copy_gate: bool = False
    beam: int = 5
    beam_margin: float = 5.0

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

    def embed(self, tokens: Tensor, first: int = 0) -> Tensor:
        return (
            self.embedding(tokens) * self.settings.width**0.5
            + self.positions[first : first + tokens.shape[1]]
        )

    def offsets(self, first: int, queries: int, keys: int) -> Tensor:
        """How far each key lies ahead of each query, [queries, keys]."""
        places = torch.arange(max(first + queries, keys), device=self.device)
        return places[:keys] - places[first : first + queries, None]

    def read(self, source: Tensor, tag: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Encode [batch, length] ids: the states, and each decoder layer's keys and values of them."""
        length = source.shape[1]
        bias = _padding(source) - self.slopes * self.offsets(0, length, length).abs()
        states = self.dropout(self.embed(source) + self.tags(tag)[:, None])
        for layer in self.encoder_layers:
            states = layer(states, bias)
        states = self.encoder_norm(states)
        return states, [layer.get_submodule("cross").remember(states) for layer in self.decoder_layers]  # type: ignore[operator]

    def write(
        self,
        tokens: Tensor,
        source: Tensor,
        encoded: Tensor,
        memories: Sequence[Tensor],
        caches: Sequence[Tensor] | None = None,
    ) -> Tensor:
        """Log-probabilities of the token after each of [batch, length] tokens, as [batch, length, vocabulary].

        With `caches`, the tokens are only the last position.
        """
        count = tokens.shape[1]
        first = caches[0].shape[3] - 1 if caches else 0
        ahead = self.offsets(first, count, first + count)
        own_bias = (self.slopes * ahead).masked_fill(ahead > 0, BLOCKED)
        # The two sides drift apart as letters come and go, so distance costs less here.
        cross_bias = _padding(source) - 0.5 * self.slopes * self.offsets(first, count, source.shape[1]).abs()
        states = self.dropout(self.embed(tokens, first))
        for depth, layer in enumerate(self.decoder_layers):
            states = layer(states, own_bias, (memories[depth], cross_bias), caches[depth] if caches else None)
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

    def spell_batch(self, segments: list[str], source: Tensor, request: Request) -> list[Spelling]:
        limits = (source != PAD).sum(1).mul(3).div(2, rounding_mode="floor").add(10).tolist()
        decoder = CachedDecoder(self, source, request.tag, max(limits))
        margin = self.settings.beam_margin
        found = beam_search(decoder, limits, (START, END), self.settings.beam, margin, request, self.device)
        return [self._spelling(self.profile.fold(s), own) for s, own in zip(segments, found, strict=True)]

    def _spelling(self, segment: str, hypotheses: list[Hypothesis]) -> Spelling:
        """Share the hypotheses out among the source's words. A piece's score is that of its own tokens."""
        words: list[dict[str, float]] = [{} for _ in range(segment.count(" ") + 1)]
        for hypothesis in hypotheses:
            tokens = [self.tokenizer.tokens[index] for index in hypothesis.tokens]
            by_character = [
                step / len(token) for token, step in zip(tokens, hypothesis.steps, strict=True) for _ in token
            ]
            totals, start = [0.0, *accumulate(by_character)], 0
            for readings, piece in zip(words, word_pieces(segment, tidy("".join(tokens))), strict=True):
                end = min(start + len(piece), len(by_character))
                best = next(iter(readings.values()), 0.0)
                readings.setdefault(piece, min(totals[end] - totals[start], best))
                start = end
        return [sorted(readings.items(), key=lambda reading: -reading[1]) for readings in words]


def _padding(source: Tensor) -> Tensor:
    return (source == PAD)[:, None, None] * BLOCKED


class CachedDecoder:
    """The state of a search: for each row, its source and the keys and values of what it has written."""

    def __init__(self, model: Transformer, source: Tensor, tag: int, longest: int) -> None:
        self.model = model
        self.rows, self.length = len(source), 0
        encoded, memories = model.read(source, torch.full_like(source[:, 0], tag))
        capacity = self.rows * model.settings.beam
        self.fixed = []
        for tensor in (source, encoded.to(memories[0].dtype), *memories):
            self.fixed.append(tensor.new_empty(capacity, *tensor.shape[1:]))
            self.fixed[-1][: self.rows] = tensor
        self.caches = [m.new_empty(capacity, *m.shape[1:3], longest, m.shape[4]) for m in memories]

    def step(self, tokens: Tensor) -> Tensor:
        self.length += 1
        source, encoded, *memories = (tensor[: self.rows] for tensor in self.fixed)
        caches = [cache[: self.rows, :, :, : self.length] for cache in self.caches]
        scores = self.model.write(tokens[:, None], source, encoded, memories, caches)[:, 0]
        # Label smoothing spreads some probability evenly; taking it back makes scores fit for sampling and confidence.
        floor = self.model.settings.label_smoothing / scores.shape[1]
        scores = (scores.exp() - floor).maximum(scores.exp() * 0.01).log()
        scores[:, :END] = -math.inf
        return scores.log_softmax(-1)

    def rearrange(self, rows: int, copies: Tensor, originals: Tensor) -> None:
        if len(copies):
            for tensor in (*self.fixed, *(cache[:, :, :, : self.length] for cache in self.caches)):
                tensor[copies] = tensor[originals]
        self.rows = rows


MODEL = Transformer
