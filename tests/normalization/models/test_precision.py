from types import SimpleNamespace

import pytest
import torch

from respell.normalization.models import precision
from respell.normalization.models.precision import FusedLinear, in_product_precision, inference

CHANGED_KERNELS = {
    "gone": {},
    "other arguments": {"_reorder_linear_weight": lambda weight: weight},
    "other results": {
        "_reorder_linear_weight": lambda *given: given[0],
        "_linear_pointwise": lambda *given: given[0],
    },
}


@pytest.mark.parametrize("kernels", CHANGED_KERNELS.values(), ids=CHANGED_KERNELS)
def test_a_torch_without_the_private_kernels_gives_the_same(kernels, monkeypatch, request):
    torch.manual_seed(0)
    layer, states = precision.FusedLinear(16, 8, relu=True), torch.randn(2, 5, 16).bfloat16()
    expected = layer(states.float())
    monkeypatch.setattr(precision, "has_fast_bfloat16", lambda: True)
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**kernels))
    precision.has_fused_linear.cache_clear()
    request.addfinalizer(precision.has_fused_linear.cache_clear)
    with precision.inference(torch.device("cpu")):
        assert torch.allclose(layer(states).float(), expected, atol=0.03)


@pytest.mark.skipif(not precision.has_fast_bfloat16(), reason="needs AVX512-BF16")
def test_the_tested_torch_has_them():
    assert precision.has_fused_linear()


@pytest.mark.parametrize("relu", [False, True])
def test_the_fused_layer_computes_what_the_plain_one_does_and_follows_its_weights(relu):
    torch.manual_seed(0)
    layer, states = FusedLinear(32, 48, relu), torch.randn(3, 5, 32)
    for _ in range(2):
        with inference(states.device):
            fused = layer(in_product_precision(states))
        assert torch.allclose(fused.float(), layer(states), atol=0.03)
        layer.weight.data.neg_()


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
