"""An edit tagger: a BiLSTM says for each source character whether to keep it or what to write instead."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.errors import require
from respell.normalization.models.base import Batch, Encoder, Model, ModelSettings, Request, SegmentCandidates
from respell.normalization.models.batches import PAD, longest_first_batches
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.models.integers import converted, runs_in_integers
from respell.normalization.models.layers import Dropout
from respell.normalization.models.precision import in_product_precision
from respell.normalization.models.profile import Profile
from respell.normalization.models.search import likeliest_edits, sample
from respell.normalization.models.tagger_integers import IntegerEnsemble
from respell.text.align import LearnedAligner
from respell.text.folding import base, lower
from respell.text.pairs import Pair

KEEP = 1  # labels are PAD, KEEP, then the edits
MOST_EDITS = 400
LONGEST_EDIT = 8
LITTLE_TEXT, ENOUGH_TEXT = 25_000, 125_000  # characters
INTEGER_ROWS, INTEGER_POSITIONS = 320, 28_000  # a batch, whose gates should stay in the processor's cache
SCORED_POSITIONS = 4_000  # a part of it, whose logits should


@dataclass
class TaggerSettings(ModelSettings):
    embedding: int
    width: int
    layers: int
    members: int
    character_dropout: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("embedding", "layers")
        require(min(self.members, self.width) >= 0, "model.network.members and width must be at least 0")

    def sized(self, characters: int) -> Self:
        # Little data trains quickly and gains most from an ensemble.
        members = self.members or (4 if characters <= LITTLE_TEXT else 1)
        return replace(self, members=members, width=self.width or (128 if characters <= 300_000 else 192))

    def copies(self, characters: int) -> int:
        """With the reranker, one network that reads the text twice is as good as an ensemble, and faster in use."""
        return 2 if not self.members and LITTLE_TEXT < characters <= ENOUGH_TEXT else 1


class Network(nn.Module):
    """One member of the ensemble."""

    def __init__(self, settings: TaggerSettings, features: int, labels: int, tags: int) -> None:
        super().__init__()
        self.features = nn.Embedding(features, settings.embedding)
        self.tags = nn.Embedding(max(tags, 1), settings.embedding)
        nn.init.normal_(self.features.weight, std=0.5)
        nn.init.normal_(self.tags.weight, std=0.5 if tags else 0.0)
        sizes = [settings.embedding] + [2 * settings.width] * (settings.layers - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(n, settings.width, batch_first=True, bidirectional=True) for n in sizes
        )
        self.output = nn.Linear(2 * settings.width, labels)
        self.dropout = Dropout(settings.dropout)
        self.character_dropout = settings.character_dropout

    def forward(self, source: Tensor, features: Tensor, tag: Tensor) -> Tensor:
        """[batch, length] characters, [characters, 3] features and [batch] tags to [batch, length, labels]."""
        hidden = functional.embedding(source, self.features(features).sum(1))
        if self.training and self.character_dropout:
            hidden = hidden * (torch.rand_like(hidden[..., :1]) >= self.character_dropout)
        hidden = in_product_precision(hidden + self.tags(tag)[:, None])
        for depth, layer in enumerate(self.layers):
            update, _ = layer(self.dropout(hidden))
            hidden = hidden + update if depth else update
        # A strided input takes another kernel, which would round a batch differently from a single row.
        return self.output(self.dropout(hidden).contiguous())


class Tagger(Model):
    Settings = TaggerSettings
    learns_tokenizer = False
    features: Tensor

    def __init__(self, settings: TaggerSettings, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__(settings, profile, vocabulary)
        self.ids = {character: index for index, character in enumerate(vocabulary["characters"], 1)}
        self.edits: list[str | None] = [None, None, *vocabulary["edits"]]
        # A character is the sum of its letter, its base letter and its case, so rare ones borrow from common ones.
        index = {"padding": 0}
        rows = [[0, 0, 0]] + [
            [
                index.setdefault(key, len(index))
                for key in (lower(c), f"base {base(c)}", f"upper {c.isupper()}")
            ]
            for c in self.ids
        ]
        self.register_buffer("features", torch.tensor(rows), persistent=False)
        self.members = nn.ModuleList(
            Network(settings, len(index), len(self.edits), len(profile.tags)) for _ in range(settings.members)
        )

    @classmethod
    def learn_vocabulary(
        cls, pairs: Sequence[Pair], profile: Profile, ratio: float, start: dict[str, Any] | None
    ) -> dict[str, Any]:
        if ratio != 1:
            logging.getLogger(__name__).warning(
                "the tagger reads characters: tokenizer.vocab_ratio has no effect"
            )
        known = start or {"characters": "", "edits": []}
        folded = Counter((profile.fold(pair.source), pair.target) for pair in pairs)
        align = LearnedAligner(folded)
        counts = Counter(
            edit
            for source, target in folded
            for character, edit in zip(source, align(source, target), strict=True)
            if edit != character and len(edit) <= LONGEST_EDIT and PLACEHOLDER not in edit + character
        )
        return {
            "characters": "".join(dict.fromkeys(known["characters"] + PLACEHOLDER + profile.characters)),
            "edits": list(
                dict.fromkeys([*known["edits"], *(edit for edit, _ in counts.most_common(MOST_EDITS))])
            ),
        }

    def encoder(self, pairs: Sequence[Pair]) -> Encoder:
        align = LearnedAligner({(self.profile.fold(pair.source), pair.target) for pair in pairs})
        labels = {edit: label for label, edit in enumerate(self.edits)}

        def encode(source: str, target: str) -> tuple[list[int], list[int]]:
            folded = self.profile.fold(source)
            edits = zip(folded, align(folded, target), strict=True)
            # An edit too rare to have a label is left out of the loss.
            return self.encode_source(source), [
                KEEP if c == edit else labels.get(edit, PAD) for c, edit in edits
            ]

        return encode

    def encode_source(self, segment: str) -> list[int]:
        return list(map(self.ids.__getitem__, segment))

    def loss(self, batch: Batch) -> Tensor:
        target = batch.target.flatten()
        total = sum(
            functional.cross_entropy(
                member(batch.source, self.features, batch.tag).flatten(0, 1),
                target,
                ignore_index=PAD,
                reduction="sum",
            )
            for member in self.members
        )
        return total / ((target != PAD).sum().clamp(min=1) * len(self.members))

    def search_batches(self, lengths: Sequence[int], request: Request) -> Iterator[list[int]]:
        if runs_in_integers(self, self.settings.width):
            return longest_first_batches(lengths, INTEGER_ROWS, INTEGER_POSITIONS)
        return super().search_batches(lengths, request)

    def decode_batch(self, segments: list[str], source: Tensor, request: Request) -> list[SegmentCandidates]:
        if not runs_in_integers(self, self.settings.width):
            tag = torch.full_like(source[:, 0], request.tag)
            logits = torch.stack([member(source, self.features, tag) for member in self.members])
            return self._candidates(segments, logits.float().mean(0)[source != PAD], request)
        ensemble = converted(self, lambda tagger: IntegerEnsemble(list(tagger.members), tagger.features))
        lengths = [self.search_length(len(each)) for each in segments]
        states, places = ensemble.read(source, lengths, request.tag)
        decoded, size = [], max(SCORED_POSITIONS // source.shape[1], 1)
        for start in range(0, len(segments), size):
            rows = slice(start, start + size)
            logits = ensemble.output(states.index_select(0, places[rows][source[rows] != PAD]))
            decoded += self._candidates(segments[rows], logits, request)
        return decoded

    def _candidates(self, segments: list[str], logits: Tensor, request: Request) -> list[SegmentCandidates]:
        """From [characters of all segments, labels] logits."""
        logits[:, PAD] = -torch.inf
        scores = logits.log_softmax(-1)
        if request.temperature:
            chosen = sample(scores, request)
            scores = torch.full_like(scores, -torch.inf).scatter_(1, chosen, 0.0)
        return likeliest_edits(
            [self.profile.fold(segment) for segment in segments], scores, self.edits, request.wide
        )


MODEL = Tagger
