"""Encoders turn the words of one list, given by number, into unit vectors."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from respell.errors import require
from respell.runs.pretrained import loading
from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.spellings import BOUNDARY, Spellings, code_points, mix
from respell.variants.progress import progress
from respell.variants.settings import EncoderSettings

_BUCKETS = 1 << 18
_PAIRS_PER_STEP = 256
LIKELY = 0.1
"""The character encoder learns from pairs at least this likely."""


def choose_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    require(name == "auto" or available[name], f"device={name}: PyTorch finds no such device")
    return torch.device(next(kind for kind, found in available.items() if found) if name == "auto" else name)


class Encoder(nn.Module):
    """`forward` takes word numbers and gives (words, dimension)."""

    order: Ints
    """All word numbers, in the order that makes the cheapest batches."""
    batch_size: int

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        raise NotImplementedError

    @torch.no_grad()
    def embed(self) -> Floats:
        self.eval()
        parts = progress(blocks(len(self.order), self.batch_size), "embeddings")
        vectors = np.concatenate([self(self.order[part]).cpu().numpy() for part in parts])
        return vectors[np.argsort(self.order)]


class CharacterEncoder(Encoder):
    """The sum of vectors for a word's character n-grams. It is small enough to stay on the CPU."""

    def __init__(self, spellings: Spellings, dimension: int, seed: int) -> None:
        super().__init__()
        self.grams = _grams(spellings)
        self.order, self.batch_size, self.seed = np.arange(len(spellings)), 20_000, seed
        generator = torch.Generator().manual_seed(seed)
        self.table = nn.Parameter(torch.randn(self.grams.shape[1], dimension, generator=generator))

    def forward(self, words: Ints) -> Tensor:
        rows = self.grams[words]
        # Looking up each n-gram once keeps the sparse gradient small.
        used, inverse = np.unique(rows.indices, return_inverse=True)
        table = functional.embedding(torch.from_numpy(used), self.table, sparse=True)
        sums = functional.embedding_bag(
            torch.from_numpy(inverse), table, torch.from_numpy(rows.indptr[:-1]).long(), mode="sum"
        )
        return functional.normalize(sums)

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        return torch.optim.Adagrad(self.parameters(), lr=rate or 0.03)

    def learn(self, pairs: Ints, probabilities: Floats) -> CharacterEncoder:
        """Bring likely variants closer to each other than to the other words of their batch."""
        likely = probabilities >= LIKELY
        pairs, weights = pairs[likely], probabilities[likely].astype(float)
        if len(pairs) < 2:
            return self
        size = min(_PAIRS_PER_STEP, len(pairs))
        steps = int(np.clip(8 * weights.sum() / size, 60, 2000))
        batches = np.random.default_rng(self.seed).choice(pairs, (steps, size), p=weights / weights.sum())
        optimizer, targets = self.optimizer(0.15), torch.arange(size)
        with torch.sparse.check_sparse_tensor_invariants(False):
            for batch in progress(batches, "character encoder"):
                first, second = self(np.concatenate(unpack(batch))).chunk(2)
                logits = 10 * first @ second.T
                optimizer.zero_grad()
                sum(functional.cross_entropy(side, targets) for side in (logits, logits.T)).backward()  # type: ignore[union-attr]
                optimizer.step()
        return self


def _grams(spellings: Spellings) -> sparse.csr_array:
    """(words, n-grams): which n-grams each word has, in three of its forms."""
    cells = []
    forms = ((spellings.letters, (1, 2, 3)), (spellings.single, (2, 3)), (spellings.skeleton, (1, 2, 3)))
    for number, (words, sizes) in enumerate(forms):
        codes, _ = code_points(list(words))
        inside = codes != ord(BOUNDARY)
        owners = (np.cumsum(~inside) - 1).astype(np.int32)
        for size in sizes:
            at = np.flatnonzero((owners < len(words)) & (np.roll(inside, -1) if size == 3 else True))
            keys = mix(number, *(codes[at + shift] for shift in range(size))) % _BUCKETS
            cells.append((owners[at], keys.astype(np.int32)))
    rows, keys = (np.concatenate(part) for part in zip(*cells, strict=True))
    used = np.bincount(keys) > 0
    columns = (np.cumsum(used, dtype=np.int32) - 1)[keys]
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(spellings), used.sum()))


class PretrainedEncoder(Encoder):
    """A Hugging Face encoder, by name or folder."""

    def __init__(self, words: Sequence[str], settings: EncoderSettings, device: torch.device) -> None:
        super().__init__()
        self.model, self.tokenizer = _load(settings.name)
        # Without its files, a tokenizer loads all the same, and takes every word for unknown.
        known = len(self.tokenizer) - len(self.tokenizer.all_special_ids)
        require(known > 0, f"cannot load the encoder {settings.name}: its tokenizer has no vocabulary")
        require(self.tokenizer.pad_token, f"{settings.name} is no encoder: its tokenizer cannot pad")
        if self.model.config.is_encoder_decoder:
            self.model = self.model.get_encoder()
        self.model.to(device).float()
        self.pooling, self.batch_size = settings.pooling, settings.batch_size
        # One unknown letter can turn a whole word into the unknown token, and all such words into one vector.
        unknown, pieces = self.tokenizer.unk_token_id, self.tokenizer(list(words))["input_ids"]
        self.words = [
            _plainer(word) if unknown in ids else word for word, ids in zip(words, pieces, strict=True)
        ]
        self.order = np.argsort([len(ids) for ids in self.tokenizer(self.words)["input_ids"]], kind="stable")

    def forward(self, words: Ints) -> Tensor:
        texts = [self.words[word] for word in words]
        batch = self.tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
        batch = batch.to(self.model.device)
        states = self.model(**batch).last_hidden_state
        if self.pooling == "first":
            return functional.normalize(states[:, 0]).cpu()
        return functional.normalize((states * batch["attention_mask"][..., None]).sum(1)).cpu()

    def optimizer(self, rate: float | None) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters(), lr=rate or 2e-5)


def _load(name: str) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    with loading(
        f"the encoder {name}", "give a Hugging Face name, a model's folder, or encoder.name=characters"
    ):
        from transformers import AutoModel, AutoTokenizer

        model = AutoModel.from_pretrained(name, trust_remote_code=False)
        return model, AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def _plainer(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter)
    )
