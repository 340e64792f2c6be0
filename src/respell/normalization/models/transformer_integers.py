"""The transformer with 8-bit products. Layer norms bound what each linear layer reads, which fixes its scale."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from respell.normalization.models.integers import LEVELS, ZERO, IntegerLinear
from respell.normalization.models.precision import has_fast_bfloat16

DEVIATIONS = 8.0
"""Normalized states are clipped this far from their mean."""


def with_integer_layers[Network: nn.Module](transformer: Network) -> Network:
    """A copy for inference."""
    network: Any = copy.deepcopy(transformer)
    for layer in [*network.encoder_layers, *network.decoder_layers]:
        _convert_attention(layer.own, layer.own_norm, layer.own_norm)
        layer.own_norm = ByteNorm(layer.own_norm)
        layer.dropout = nn.Identity()
        layer.feed_forward = _feed_forward(*layer.feed_forward)
    for layer in network.decoder_layers:
        _convert_attention(layer.cross, layer.cross_norm, network.encoder_norm)
        layer.cross_norm = ByteNorm(layer.cross_norm)
    network.memory_norm = ByteNorm(network.encoder_norm)
    return network


def _to_bytes(values: Tensor) -> Tensor:
    """Round down. Torch converts by way of int16 three times as fast as directly."""
    return values.short().byte()


def _step(width: int) -> float:
    return min(DEVIATIONS, width**0.5) / LEVELS


class ByteNorm(nn.Module):
    """A layer norm that writes bytes, and leaves its own weight and bias to the next layer."""

    def __init__(self, norm: nn.LayerNorm) -> None:
        super().__init__()
        gain, middle = (
            torch.full_like(norm.weight, 1 / _step(len(norm.weight))),
            torch.full_like(norm.bias, ZERO + 0.5),
        )
        self.arguments = norm.normalized_shape, gain, middle, norm.eps

    def forward(self, states: Tensor) -> Tensor:
        return _to_bytes(functional.layer_norm(states, *self.arguments).clamp_(0, 255))


class ByteInput(IntegerLinear):
    """For floats that already count in steps, and are within `LEVELS` of 0."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(_to_bytes(input.float().add_(ZERO + 0.5)))


def _after(norm: nn.LayerNorm, linear: nn.Linear) -> tuple[Tensor, Tensor, Tensor]:
    """The weight and bias that act on normalized states, and how far each output can be from that bias."""
    weight = linear.weight * norm.weight
    reach = weight.norm(dim=1).clamp(min=1e-6) * weight.shape[1] ** 0.5
    return weight, linear.bias + linear.weight @ norm.bias, reach


def _convert_attention(attention: Any, norm: nn.LayerNorm, memory_norm: nn.LayerNorm) -> None:
    """Values count in steps from their bias. Attention takes their mean, so the output layer can undo both."""
    width, dtype = attention.query.in_features, torch.bfloat16 if has_fast_bfloat16() else torch.float32
    weight, bias, _ = _after(norm, attention.query)
    attention.query = IntegerLinear(weight, bias, _step(width), dtype=dtype)
    weight, bias, reach = _after(memory_norm, attention.key_value)
    steps, output = reach[width:] / LEVELS, attention.output
    attention.output = ByteInput(output.weight, output.bias + output.weight @ bias[width:], steps)
    weight[width:] /= steps[:, None]
    bias[width:] = 0
    attention.key_value = IntegerLinear(weight, bias, _step(width), dtype=dtype)


def _feed_forward(norm: nn.LayerNorm, first: nn.Linear, _relu: nn.ReLU, second: nn.Linear) -> nn.Sequential:
    weight, bias, reach = _after(norm, first)
    steps = (reach + bias.relu()) / 255
    return nn.Sequential(
        ByteNorm(norm),
        IntegerLinear(weight / steps[:, None], bias / steps, _step(first.in_features), dtype=torch.uint8),
        IntegerLinear(second.weight, second.bias, steps, zero=0),
    )
