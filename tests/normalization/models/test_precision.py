import pytest
import torch

from respell.normalization.models import precision


@pytest.mark.parametrize(
    ("torch_level", "limit", "fast"),
    [
        ("AVX512", "ALL", True),
        ("AVX2", "ALL", False),
        ("AVX512", "avx2", False),
        ("AVX512", "AVX512_CORE", False),
    ],
)
def test_bfloat16_keeps_within_the_libraries_limits(monkeypatch, torch_level, limit, fast):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: torch_level)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
    assert precision.has_fast_bfloat16() is fast
