"""Where inference runs, and in what precision: bfloat16 on processors that have it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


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


@contextmanager
def inference(device: torch.device) -> Iterator[None]:
    """Weights are converted once for the whole block, so they must not change within it."""
    fast = device.type == "cpu" and has_fast_bfloat16() and torch.get_default_dtype() != torch.float64
    # Not inference mode, in which autocast would convert the weights again at each step.
    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=fast):
        yield


def in_product_precision(states: Tensor) -> Tensor:
    """The states in the type that autocast gives to products."""
    device = states.device.type
    return states.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else states
