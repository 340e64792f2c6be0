"""The transformer's side of a search: the keys and values of each row's source and of what it has written."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from respell.normalization.models.batches import PAD, same_length_batches
from respell.normalization.models.tokenizer import END
from respell.normalization.models.transformer_layers import Memory

STRIDE = 16  # caches are padded by whole vectors of zeros, which change no sum's rounding
ROWS = 4  # a step takes a multiple of this many rows, since each new shape has its kernels built
ENCODED_PARTS = 6  # a part's states stay in the processor's cache


def rounded_up(count: int, step: int) -> int:
    return -(-count // step) * step


class CachedDecoder:
    """A `Decoder` for a `Transformer` and [batch, length] ids, the longest first."""

    def __init__(self, model: Any, source: Tensor, tag: int) -> None:
        self.model = model
        self.sources = dict(enumerate(range(len(source))))  # whose keys and values each row holds
        self.fixed = self._read(source, tag)
        self.written = [torch.zeros_like(part) for part in self.fixed[2:]]

    def _read(self, source: Tensor, tag: int) -> list[Tensor]:
        """The ids, any states to copy from, and the keys and values. Each row is encoded at its own length."""
        lengths = list(map(self.model.search_length, (source != PAD).sum(1).tolist()))
        size, longest = rounded_up(len(source), ROWS), rounded_up(max(lengths), STRIDE)
        source = functional.pad(source, (0, longest - source.shape[1], 0, size - len(source)), value=PAD)
        wholes: list[Tensor] = []
        for rows in same_length_batches(lengths, self.model.search_positions() // ENCODED_PARTS):
            length, span = lengths[rows[0]], slice(rows[0], rows[-1] + 1)
            encoded, memories = self.model.read(source[span, :length], source.new_full([len(rows)], tag))
            parts = [encoded if self.model.settings.copy_gate else encoded[..., :0]]
            parts += [part for memory in memories for part in memory]
            wholes = wholes or [p.new_zeros(size, *p.shape[1:-2], longest, p.shape[-1]) for p in parts]
            for whole, part in zip(wholes, parts, strict=True):
                whole[span, ..., :length, :] = part
        return [source, *wholes]

    def step(self, tokens: list[list[int]], firsts: list[int]) -> Tensor:
        spare = -len(tokens) % ROWS
        rows = len(tokens) + spare
        if max(firsts) + len(tokens[0]) > self.written[0].shape[2]:
            self.written = [functional.pad(part[:rows], (0, 0, 0, STRIDE)) for part in self.written]
        source, encoded, *parts = (tensor[:rows] for tensor in self.fixed)
        scores = self.model.write(
            source.new_tensor(tokens + tokens[:1] * spare),
            source,
            encoded,
            _memories(parts),
            _memories([part[:rows] for part in self.written]),
            source.new_tensor(firsts + [0] * spare)[:, None],
        )[: len(tokens)].exp()
        # Label smoothing spreads some probability evenly; taking it back makes scores fit for sampling and confidence.
        floor = self.model.settings.label_smoothing / scores.shape[2]
        scores = (scores - floor).maximum(scores * 0.01).log()
        scores[..., :END] = -math.inf
        return scores.log_softmax(-1)

    def rearrange(self, rows: int, copies: list[int], originals: list[int]) -> None:
        moves = list(zip(copies, originals, strict=True))
        _copy_rows(self.written, rows, moves)
        moves = [(to, of) for to, of in moves if self.sources.get(to) != self.sources[of]]
        _copy_rows(self.fixed, rows, moves)
        self.sources |= {to: self.sources[of] for to, of in moves}


def _copy_rows(tensors: list[Tensor], rows: int, moves: list[tuple[int, int]]) -> None:
    """Make each move from its second row to its first, in tensors that get room for `rows` rows."""
    if not moves:
        return
    to, of = torch.tensor(moves, device=tensors[0].device).T
    for index, tensor in enumerate(tensors):
        if len(tensor) < rows:
            room = tensor.new_zeros(rounded_up(3 * rows // 2, ROWS) - len(tensor), *tensor.shape[1:])
            tensors[index] = tensor = torch.cat([tensor, room])
        tensor.index_copy_(0, to, tensor.index_select(0, of))


def _memories(parts: list[Tensor]) -> list[Memory]:
    return list(zip(parts[::2], parts[1::2], strict=True))
