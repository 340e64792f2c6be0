import torch

import respell


def test_the_class_decides_the_stored_precision_and_counts_stay_whole(monkeypatch):
    model = respell.load().model
    model.register_buffer("counts", torch.tensor([2**40 + 1]))
    assert {tensor.dtype for tensor in model.stored_state().values()} == {torch.float16, torch.int64}
    monkeypatch.setattr(type(model), "stored_dtype", torch.float32)
    stored = model.stored_state()
    assert all(torch.equal(stored[name], tensor) for name, tensor in model.state_dict().items())
