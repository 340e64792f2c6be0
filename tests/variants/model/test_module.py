import numpy as np
import pytest
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from torch.utils.data import DataLoader

from respell.variants.model.module import Batch, PairClassifier
from respell.variants.model.siamese import Inputs, Siamese


def test_the_classifier_works_in_a_users_trainer(tmp_path):
    network = Siamese(np.zeros(2, np.float32), np.array([[1]]), edits=False, measures=[0.0] * 37)
    dense = torch.randn(60, len(network.prior), generator=torch.Generator().manual_seed(0))
    inputs = Inputs(dense, torch.tensor([0]), torch.tensor([[1]]))
    batch = Batch(inputs, (dense[:, -1] > 0).float(), torch.ones(60))
    loader = DataLoader([batch], batch_size=None, collate_fn=lambda batch: batch)
    module = PairClassifier(network, penalty=0.5)
    module.precondition(inputs, batch.weights)
    best = ModelCheckpoint(monitor="valid/loss")
    callbacks = [best, EarlyStopping("valid/loss", min_delta=0.01, patience=1), LearningRateMonitor()]
    trainer = Trainer(accelerator="cpu", max_epochs=9, callbacks=callbacks, default_root_dir=tmp_path)
    trainer.fit(module, loader, loader)
    assert trainer.current_epoch == 2

    loaded = PairClassifier.load_from_checkpoint(best.best_model_path)
    assert loaded.hparams["penalty"] == 0.5
    assert trainer.test(loaded, loader)[0]["test/loss"] == pytest.approx(float(best.best_model_score))
    assert (trainer.predict(loaded, loader)[0].round() == batch.targets).float().mean() > 0.9
