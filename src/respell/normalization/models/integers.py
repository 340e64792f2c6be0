"""Matrix products in 8-bit integers, for inference on x86 processors.

Every scale follows from the weights alone, and integer sums are exact, so no row's result depends on another row.
"""

from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

ZERO = 128
"""The byte that stands for 0 among signed values."""
LEVELS = 127
"""How many bytes lie on each side of it."""
LEAST_WIDTH = 64
"""In a narrower network, making the bytes costs as much as their products save."""
USUAL_ROWS = 256  # oneDNN lays weights out for a batch of about this size

_converted: WeakKeyDictionary[nn.Module, tuple[list[float], Any]] = WeakKeyDictionary()


def runs_in_integers(network: nn.Module, width: int) -> bool:
    """Weights or a default type other than float32 ask for the plain network."""
    weights = next(network.parameters())
    usual = weights.is_cpu and weights.dtype == torch.get_default_dtype() == torch.float32
    return usual and width >= LEAST_WIDTH and weight_levels() > 0


@cache
def weight_levels() -> int:
    """The largest weight that is multiplied exactly, or 0 if torch lacks these kernels, which are private.

    Processors without VNNI add pairs of products in 16 bits, which leaves 7 bits for a weight.
    """
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return 0
    ones = torch.ones(64, 64, dtype=torch.float32)
    try:
        for levels in (127, 64):
            product = IntegerLinear(ones * levels, ones[0], 1.0, zero=0, levels=levels)(ones.byte() * 255)
            if torch.equal(product, ones * (64 * 255 * levels + 1)):
                return levels
    except AttributeError, RuntimeError, TypeError:
        pass
    return 0


def converted[Network: nn.Module, Converted](
    network: Network, convert: Callable[[Network], Converted]
) -> Converted:
    """A network's form for inference, which is kept until the weights change."""
    checksums = [float(weights.sum()) for weights in network.parameters()]
    if network not in _converted or _converted[network][0] != checksums:
        with torch.autocast("cpu", enabled=False):
            _converted[network] = checksums, convert(network)
    return _converted[network][1]


class IntegerLinear(nn.Module):
    """A linear layer for bytes that stand for `(byte - zero) * step`, with one step or one for each input.

    A `dtype` of uint8 rounds the output and clips it to 0 to 255, which is a ReLU too.
    """

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor,
        step: Tensor | float,
        zero: int = ZERO,
        dtype: torch.dtype = torch.float32,
        levels: int | None = None,
    ) -> None:
        super().__init__()
        weight = weight * step
        scales = weight.abs().amax(1).clamp(min=1e-12) / (levels or weight_levels())
        whole = (weight / scales[:, None]).round()
        packed = torch.ops.onednn.qlinear_prepack(whole.char(), [USUAL_ROWS, whole.shape[1]])
        bias = bias - zero * scales * whole.sum(1)
        zeros = torch.zeros_like(scales, dtype=torch.int32)
        output = None if dtype == torch.uint8 else dtype
        self.arguments = (1.0, 0, packed, scales, zeros, bias, 1.0, 0, output, "none", (), "")

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise.default(input, *self.arguments)
