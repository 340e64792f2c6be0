"""Fine-tune a Hugging Face seq2seq model, such as ByT5."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from respell.normalization.models.base import (
    Batch,
    Candidate,
    Encoder,
    Model,
    ModelSettings,
    Request,
    SegmentCandidates,
)
from respell.normalization.models.batches import PAD
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.models.pretrained_network import (
    NetworkDecoder,
    build_network,
    describe,
    most_positions,
    open_checkpoint,
)
from respell.normalization.models.pretrained_tokenizer import ExactTokenizer, packed_files
from respell.normalization.models.profile import Profile
from respell.normalization.models.search import Hypothesis, beam_search, word_candidates
from respell.runs.pretrained import loading
from respell.text.align import align_words, spaced_words
from respell.text.folding import base, lower
from respell.text.pairs import Pair

SHIFT = PAD + 1  # added to the ids in a batch, since a tokenizer may have a use for 0
NO_CHANCE = -30.0  # the score of a word that stays because no candidate is fit


@dataclass
class PretrainedSettings(ModelSettings):
    checkpoint: str
    beam: int
    beam_margin: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("beam", "beam_margin")


class Pretrained(Model):
    """The vocabulary holds all that the checkpoint has besides weights, so a trained model needs it no more."""

    Settings = PretrainedSettings
    stored_dtype = torch.float32  # half precision would round away what fine-tuning does to large weights
    writes_case = True
    learns_tokenizer = False
    loses_its_place = True
    forbidden: Tensor

    def __init__(self, settings: PretrainedSettings, profile: Profile, vocabulary: dict[str, Any]) -> None:
        super().__init__(settings, profile, vocabulary)
        described = vocabulary["network"]
        with loading(f"the model made from {settings.checkpoint}", "it may need a later transformers"):
            self.tokenizer = tokenizer = ExactTokenizer(vocabulary["tokenizer"], vocabulary["added"])
            self.network = build_network(described, tokenizer.size + len(profile.tags), settings.dropout)
        self.opening = [
            tokenizer.end if described["start"] is None else described["start"],
            *tokenizer.before,
        ]
        self.longest = most_positions(described) - len(self.opening) - 1  # one is for a tag
        self.changed = frozenset(vocabulary["changed"])
        forbidden = torch.zeros(tokenizer.size, dtype=torch.bool)
        forbidden[list(tokenizer.special - {tokenizer.end})] = True
        self.register_buffer("forbidden", forbidden, persistent=False)

    @property
    def base_model(self) -> str:
        return self.settings.checkpoint

    @classmethod
    def for_training(
        cls, settings: Any, profile: Profile, pairs: Sequence[Pair], ratio: float, parent: Model | None
    ) -> Self:
        parent = parent or cls._from_checkpoint(settings, profile)
        return super().for_training(parent.settings, profile, pairs, ratio, parent)

    @classmethod
    def _from_checkpoint(cls, settings: PretrainedSettings, profile: Profile) -> Self:
        name = settings.checkpoint
        with loading(name, "give a seq2seq model's Hugging Face name or folder as model.network.checkpoint"):
            network, tokenizer = open_checkpoint(name)
            vocabulary = {"network": describe(network), "tokenizer": packed_files(tokenizer)}
        if Path(name).is_dir():  # model folders are passed on, so they hold no paths
            settings = replace(settings, checkpoint=Path(name).resolve().name)
        model = cls(settings, replace(profile, tags=[]), vocabulary | {"added": [], "changed": []})
        model._take(network.state_dict())
        return model

    @classmethod
    def learn_vocabulary(
        cls, pairs: Sequence[Pair], profile: Profile, ratio: float, start: dict[str, Any] | None
    ) -> dict[str, Any]:
        """Add the characters that the tokenizer cannot write, and note the letters that the data changes."""
        assert start
        tokenizer = ExactTokenizer(start["tokenizer"], start["added"])
        characters = {*profile.alphabet, PLACEHOLDER}.union(*(profile.fold(pair.target) for pair in pairs))
        added = [character for character in sorted(characters) if not tokenizer.exactly(character)]
        words = {chunk for pair in pairs for chunk in align_words(pair.source, pair.target)}
        changed = set(start["changed"]).union(*(_lost_letters(*chunk) for chunk in words))
        return start | {"added": start["added"] + added, "changed": sorted(changed)}

    def inherit(self, parent: Model) -> None:
        """An added character starts halfway between its base letter and a random token; a tag as a random token."""
        assert isinstance(parent, Pretrained)
        self._take(parent.network.state_dict())
        first = parent.tokenizer.size
        new = self.tokenizer.added[len(parent.tokenizer.added) :]
        relatives = [parent.tokenizer.exactly(base(character)) for character in new]
        for table in self.network.parameters():
            if table.ndim == 2 and len(table) == len(self.network.get_output_embeddings().weight):
                self._draw_rows(table.detach(), first, relatives + [()] * len(self.profile.tags))

    @staticmethod
    def _draw_rows(table: Tensor, first: int, relatives: Sequence[tuple[int, ...]]) -> None:
        spread, mean = torch.std_mean(table[:first], 0)
        for row, ids in enumerate(relatives, first):
            drawn = torch.randn_like(mean) * spread
            table[row] = mean + ((drawn + table[ids[0]] - mean) / math.sqrt(2) if ids else drawn)

    def _take(self, state: dict[str, Tensor]) -> None:
        for name, own in self.network.state_dict().items():
            own[tuple(map(slice, state[name].shape))] = state[name]

    def encoder(self, pairs: Sequence[Pair]) -> Encoder:
        def encode(source: str, target: str) -> tuple[list[int], list[int]]:
            return self.encode_source(source), self._shifted(
                [*self.tokenizer.encode(target), self.tokenizer.end]
            )

        return encode

    def encode_source(self, segment: str) -> list[int]:
        return self._shifted([*self.tokenizer.before, *self.tokenizer.encode(segment), *self.tokenizer.after])

    def _shifted(self, ids: list[int]) -> list[int]:
        return [index + SHIFT for index in ids[: self.longest]]

    def _inputs(self, source: Tensor, tag: Tensor) -> tuple[Tensor, Tensor]:
        """The network's ids and attention mask for [batch, length] ids. A tag is a token before the text."""
        source = source[:, : self.longest]
        if self.profile.tags:
            source = torch.cat([tag[:, None] + self.tokenizer.size + SHIFT, source], 1)
        return (source - SHIFT).clamp(min=0), (source != PAD).long()

    def loss(self, batch: Batch) -> Tensor:
        source, mask = self._inputs(batch.source, batch.tag)
        target = batch.target[:, : self.longest] - SHIFT
        previous = torch.cat(
            [target.new_tensor([self.opening] * len(target)), target[:, :-1].clamp(min=0)], 1
        )
        output = self.network(
            input_ids=source, attention_mask=mask, decoder_input_ids=previous, use_cache=False
        )
        logits = output.logits[:, len(self.opening) - 1 :, : self.tokenizer.size].float()
        return functional.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD - SHIFT)

    def search_positions(self) -> int:
        """Fewer, as these networks are wide, and some have 250,000 tokens."""
        return super().search_positions() // 6

    def decode_batch(self, segments: list[str], source: Tensor, request: Request) -> list[SegmentCandidates]:
        lengths = (source != PAD).sum(1).tolist()
        limits = [min(2 * length + 10, self.longest) for length in lengths]
        ends, settings = (self.opening[-1], self.tokenizer.end), self.settings
        with torch.autocast(self.device.type, enabled=False):  # bfloat16 products round by batch size
            inputs = self._inputs(source, torch.full_like(source[:, 0], request.tag))
            decoder = NetworkDecoder(self.network, *inputs, self.opening, self.forbidden)
            found = beam_search(
                decoder,
                [()] * len(source),
                limits,
                ends,
                settings.beam,
                settings.beam_margin,
                request,
                draft=0,
            )
        return [
            # What fills all the network's positions may have been cut short.
            self._candidates(segment, [h for h in hypotheses if max(length, len(h.tokens)) < self.longest])
            for segment, length, hypotheses in zip(segments, lengths, found, strict=True)
        ]

    def _candidates(self, segment: str, hypotheses: list[Hypothesis]) -> SegmentCandidates:
        segment = self.profile.fold(segment)
        words = word_candidates(segment, map(self._scored_parts, hypotheses))
        return list(map(self._without_losses, spaced_words(segment), words, strict=False))

    def _scored_parts(self, hypothesis: Hypothesis) -> list[Candidate]:
        """A token's score goes to its letters, not to the space before them; the end's goes to the last part."""
        ids = [index for index in hypothesis.tokens if index != self.tokenizer.end]
        parts: list[Candidate] = []
        for text, tokens in self.tokenizer.spell(ids):
            if text.startswith(" ") and len(text) > 1:
                parts.append((" ", 0.0))
                text = text[1:]
            stop = tokens.stop + (tokens.stop == len(ids))
            parts.append((self.profile.fold(text), sum(hypothesis.steps[tokens.start : stop])))
        return parts

    def _without_losses(self, word: str, candidates: list[Candidate]) -> list[Candidate]:
        """A network passes over the letters that were rare in its pretraining. Only the data may say that one goes."""
        whole = [each for each in candidates if _lost_letters(word, each[0]) <= self.changed]
        return whole or [(word, NO_CHANCE)]


def _lost_letters(source: str, target: str) -> set[str]:
    return set(filter(str.isalpha, Counter(lower(source)) - Counter(lower(target))))


MODEL = Pretrained
