import pytest
import torch

from respell.normalization.models import integers
from respell.normalization.models.base import Request
from respell.normalization.models.batches import pad
from respell.normalization.models.precision import inference
from respell.normalization.models.profile import Profile
from respell.normalization.models.tagger import Tagger, TaggerSettings
from respell.normalization.models.transformer import Transformer, TransformerSettings
from respell.normalization.models.transformer_integers import with_integer_layers

pytestmark = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"), reason="needs an x86 processor"
)
SEGMENTS = ["a", "abc cab", "bbbb", "ca " * 9 + "b", "abcabcabcabc"]


def tagger(layers=2, members=2):
    torch.manual_seed(0)
    settings = TaggerSettings(
        max_length=40,
        dropout=0.0,
        embedding=8,
        width=64,
        layers=layers,
        members=members,
        character_dropout=0.0,
    )
    profile = Profile("abc ", True, tags=["one", "two"])
    model = Tagger(settings, profile, {"characters": "abc ", "edits": ["x", "y"]}).eval()
    for name, weights in model.named_parameters():
        weights.data *= 6 if "output" in name else 2
    return model


def transformer(aids=False):
    torch.manual_seed(0)
    shape = {"width": 64, "feed_forward": 64, "encoder_layers": 2, "decoder_layers": 2, "heads": 2}
    search = {"beam": 3, "beam_margin": 5.0, "max_length": 40}
    settings = TransformerSettings(
        **shape, **search, dropout=0.1, label_smoothing=0.1, in_order=aids, copy_gate=aids
    )
    model = Transformer(settings, Profile("abc ", True), {"tokens": list("abc "), "merges": []}).eval()
    for weights in model.parameters():
        if weights.ndim == 1:  # biases and the norms' gains, which start out neutral
            weights.data += 0.3 * torch.randn_like(weights)
    return model


def best_scores(model, segments, tag=0):
    return [word[0][1] for words in model.decode(segments, Request(tag=tag)) for word in words]


def in_floats(model, *arguments):
    torch.set_default_dtype(torch.float64)
    try:
        return best_scores(model, *arguments)
    finally:
        torch.set_default_dtype(torch.float32)


def test_the_tested_torch_has_the_kernels():
    assert integers.runs_in_integers(tagger(), 64)


@pytest.mark.parametrize(("layers", "members", "tag"), [(1, 1, 0), (2, 2, 1), (3, 1, 0)])
def test_the_tagger_scores_as_in_floats(layers, members, tag):
    model = tagger(layers, members)
    assert best_scores(model, SEGMENTS, tag) == pytest.approx(in_floats(model, SEGMENTS, tag), rel=0.07)


@pytest.mark.parametrize("aids", [False, True])
def test_the_transformer_scores_as_in_floats(aids):
    model = transformer(aids)
    source = pad(list(map(model.encode_source, SEGMENTS)), 32)

    def scores(network):
        return network.write(source.flip(0), source, *network.read(source, torch.zeros_like(source[:, 0])))

    expected = scores(model)
    with torch.no_grad():
        network = with_integer_layers(model)
    with inference(model.device):
        assert (scores(network) - expected).abs().mean() < 0.05 * expected.std()
    assert torch.equal(scores(model), expected)


@pytest.mark.parametrize("make", [tagger, transformer])
def test_rows_of_other_lengths_change_nothing(make):
    model = make()
    assert model.decode(SEGMENTS, Request()) == [model.decode([each], Request())[0] for each in SEGMENTS]


def test_new_weights_take_effect():
    model = tagger()
    before = best_scores(model, SEGMENTS)
    model.members[0].layers[1].weight_ih_l0.data.neg_()
    expected = pytest.approx(in_floats(model, SEGMENTS), rel=0.07)
    assert before != expected
    assert best_scores(model, SEGMENTS) == expected


@pytest.mark.parametrize(
    "kernel", [None, lambda input: input.float()], ids=["other arguments", "other results"]
)
def test_a_torch_without_the_kernels_decodes_in_floats(kernel, monkeypatch, request):
    monkeypatch.setattr(integers.IntegerLinear, "forward", kernel and staticmethod(kernel))
    integers.weight_levels.cache_clear()
    request.addfinalizer(integers.weight_levels.cache_clear)
    model = tagger()
    assert not integers.runs_in_integers(model, 64)
    assert best_scores(model, SEGMENTS) == pytest.approx(in_floats(model, SEGMENTS), rel=0.07)
