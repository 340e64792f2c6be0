"""Where inference runs, and in what precision: bfloat16 on processors that have it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

USUAL_ROWS = 128  # oneDNN lays weights out for a batch of about this size
_packed: ContextVar[dict[nn.Linear, tuple[Tensor, Tensor]] | None] = ContextVar("packed", default=None)


def device_for(accelerator: str) -> str:
    return "cuda" if torch.cuda.is_available() and accelerator in ("auto", "gpu", "cuda") else "cpu"


def has_fast_bfloat16() -> bool:
    """Whether this processor multiplies in bfloat16 itself, and torch and oneDNN are not told to do without.

    Elsewhere bfloat16 is slower than float32.
    """
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    return (
        bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and not re.fullmatch(r"SSE41|AVX|AVX2\w*|AVX512_CORE(_VNNI)?", limit)
    )


@cache
def has_fused_linear() -> bool:
    """Whether torch's private kernels for `FusedLinear` are there, and give what the public function gives."""
    # Small whole numbers are exact in bfloat16.
    weight, bias, input = (torch.arange(-4, size - 4).bfloat16() for size in (12, 3, 8))
    weight, input = weight.view(3, 4), input.view(1, 2, 4)
    expected = functional.linear(input, weight, bias)
    try:
        results = [_fused_linear(input, _pack(weight), bias, relu) for relu in (False, True)]
        return torch.equal(results[0], expected) and torch.equal(results[1], expected.relu())
    except (AttributeError, RuntimeError, TypeError):
        return False


def _pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)


def _fused_linear(input: Tensor, weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(input, weight, bias, "relu" if relu else "none", [], "")


@contextmanager
def inference(device: torch.device) -> Iterator[None]:
    """Weights are converted once for the whole block, so they must not change within it."""
    fast = device.type == "cpu" and has_fast_bfloat16() and torch.get_default_dtype() != torch.float64
    token = _packed.set({} if fast and has_fused_linear() else None)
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
            packed[self] = _pack(self.weight.bfloat16()), self.bias.bfloat16()
        return _fused_linear(input, *packed[self], self.relu)
