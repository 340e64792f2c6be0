"""Inference in bfloat16, on processors that have it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

USUAL_ROWS = 128  # oneDNN lays weights out for a batch of about this size
_packed: ContextVar[dict[nn.Linear, tuple[Tensor, Tensor]] | None] = ContextVar("packed", default=None)


def has_fast_bfloat16() -> bool:
    """Whether this processor multiplies in bfloat16 itself. Elsewhere bfloat16 is slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def inference(device: torch.device) -> Iterator[None]:
    """Weights are converted once for the whole block, so they must not change within it."""
    fast = device.type == "cpu" and has_fast_bfloat16()
    token = _packed.set({} if fast else None)
    try:
        # Not inference mode, in which autocast would convert the weights again at each step.
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=fast):
            yield
    finally:
        _packed.reset(token)


def in_product_precision(states: Tensor) -> Tensor:
    """The states in the type that autocast gives to products."""
    device = states.device.type
    return states.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else states


class FusedLinear(nn.Linear):
    """In `inference`, the product, the bias and any ReLU take one pass, with the kernel that torch.compile uses."""

    def __init__(self, inputs: int, outputs: int, relu: bool = False) -> None:
        super().__init__(inputs, outputs)
        self.relu = relu

    def forward(self, input: Tensor) -> Tensor:
        packed = _packed.get()
        if packed is None:
            output = super().forward(input)
            return output.relu_() if self.relu else output
        if self not in packed:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.bfloat16(), USUAL_ROWS)
            packed[self] = weight, self.bias.bfloat16()
        return torch.ops.mkldnn._linear_pointwise(
            input, *packed[self], "relu" if self.relu else "none", [], ""
        )
