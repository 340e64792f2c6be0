"""Pre-norm transformer layers. The decoder layer also runs one position at a time, on cached keys and values."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.normalization.models.layers import Dropout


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

    def remember(self, states: Tensor) -> Tensor:
        """[batch, length, width] to keys and values, [batch, 2, heads, length, head width]."""
        return self.key_value(states).unflatten(-1, (2, self.heads, -1)).permute(0, 2, 3, 1, 4)

    def forward(self, states: Tensor, memory: Tensor, bias: Tensor) -> Tensor:
        """Attend from [batch, length, width] to `remember`'s output; `bias` is added to the logits."""
        query = self.query(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = memory.unbind(1)
        bias = bias.to(query.dtype)
        if self.training and query.device.type == "cpu":
            # The fused kernel's backward pass is several times slower on a CPU than plain products.
            mixed = (query * query.shape[-1] ** -0.5 @ keys.transpose(2, 3) + bias).softmax(-1) @ values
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
        source: tuple[Tensor, Tensor] | None = None,
        cache: Tensor | None = None,
    ) -> Tensor:
        """Update [batch, length, width] states.

        `source` is the encoder's keys and values with their bias. `cache` holds this layer's own keys and values
        for the positions so far; the last position is filled in here.
        """
        normed = self.own_norm(states)
        memory = self.own.remember(normed)
        if cache is not None:
            cache[:, :, :, -1:] = memory
            memory = cache
        states = states + self.dropout(self.own(normed, memory, bias))
        if source is not None:
            states = states + self.dropout(self.cross(self.cross_norm(states), *source))
        return states + self.dropout(self.feed_forward(states))
