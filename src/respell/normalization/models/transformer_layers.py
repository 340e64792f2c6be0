"""Pre-norm transformer layers. The decoder layer also runs a few positions at a time, on cached keys and values."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.normalization.models.layers import Dropout

Memory = tuple[Tensor, Tensor]
"""Keys and values, each [batch, heads, length, head width]."""


def sinusoids(length: int, width: int) -> Tensor:
    """Position encodings, [length, width]."""
    angles = torch.arange(length)[:, None] * torch.exp(
        torch.arange(0, width, 2) * (-math.log(10_000) / width)
    )
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def remember(self, states: Tensor) -> Memory:
        """The keys and values of [batch, length, width] states."""
        keys, values = self.key_value(states).unflatten(-1, (2, self.heads, -1)).transpose(1, 3).unbind(2)
        return keys, values

    def forward(self, states: Tensor, memory: Memory, bias: Tensor) -> Tensor:
        """Attend from [batch, length, width] to `remember`'s output; `bias` is added to the logits."""
        query = self.query(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = memory
        bias = bias.to(query.dtype)
        if query.device.type == "cpu":
            # On lines this short, the CPU's fused kernel is several times slower than plain products.
            logits = (query.contiguous().mul_(query.shape[-1] ** -0.5) @ keys.transpose(2, 3)).add_(bias)
            mixed = logits.float().softmax(-1).to(values.dtype) @ values
        else:
            mixed = functional.scaled_dot_product_attention(query, keys, values, attn_mask=bias)
        return self.output(mixed.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    """An encoder layer or, with `crosses`, a decoder layer."""

    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float, crosses: bool) -> None:
        super().__init__()
        self.own_norm = nn.LayerNorm(width)
        self.own = Attention(width, heads)
        if crosses:
            self.cross_norm = nn.LayerNorm(width)
            self.cross = Attention(width, heads)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, feed_forward),
            nn.ReLU(inplace=True),
            nn.Linear(feed_forward, width),
        )
        self.dropout = Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        bias: Tensor,
        source: tuple[Memory, Tensor] | None = None,
        cache: tuple[Memory, Tensor] | None = None,
    ) -> Tensor:
        """Update [batch, length, width] states.

        `source` is the encoder's keys and values with their bias. `cache` holds this layer's own keys and values,
        and the [batch, length] positions in them that are filled in here.
        """
        normed = self.own_norm(states)
        memory = self.own.remember(normed)
        if cache is not None:
            stored, places = cache
            rows = torch.arange(len(places), device=places.device)[:, None]
            for old, new in zip(stored, memory, strict=True):
                old[rows, :, places] = new.transpose(1, 2)
            memory = stored
        states = states + self.dropout(self.own(normed, memory, bias))
        if source is not None:
            states = states + self.dropout(self.cross(self.cross_norm(states), *source))
        return states + self.dropout(self.feed_forward(states))
