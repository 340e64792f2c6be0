"""The LightningModule that trains the pair classifier, over a frozen or a fine-tuned encoder."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from respell.variants.candidates.pairs import unpack
from respell.variants.features.measures import PRIOR, Described
from respell.variants.model.encoders import Encoder
from respell.variants.model.siamese import Inputs, Siamese
from respell.variants.settings import ClassifierSettings

_PRIOR_TRUST = 3
"""How much harder a measure's weight is held to its prior than other weights are to zero."""


class Batch(NamedTuple):
    inputs: Inputs | Described
    """`Described` where the encoder has yet to see the words."""
    targets: Tensor
    weights: Tensor


class PairClassifier(LightningModule):
    """Without an encoder, it is a logistic regression over frozen vectors, fitted in one batch by L-BFGS.

    With one, it goes on from there as a siamese network, and trains both in small batches.
    """

    encoder: Encoder | None

    def __init__(
        self, network: Siamese, penalty: float, encoder: Encoder | None = None, rate: float | None = None
    ) -> None:
        super().__init__()
        self.network, self.rate = network, rate
        # No submodule: it stays on its own device, while the small network trains on the CPU.
        vars(self)["encoder"] = encoder
        self.penalties = torch.full_like(network.scale, penalty)
        self.penalties[: len(PRIOR)] *= _PRIOR_TRUST
        self.automatic_optimization = False

    def forward(self, inputs: Inputs | Described) -> Tensor:
        if isinstance(inputs, Described):
            assert self.encoder is not None
            inputs = self.network.compare(
                inputs, *self.encoder(np.concatenate(unpack(inputs.pairs))).chunk(2)
            )
        return self.network(inputs)

    def loss(self, batch: Batch, share: float) -> Tensor:
        """`share` is the part of all examples that the batch holds."""
        logits = self(batch.inputs)
        errors = functional.binary_cross_entropy_with_logits(
            logits, batch.targets, batch.weights, reduction="sum"
        )
        return errors + share * self.penalties @ self.network.weights().square() / 2

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, dataloader_idx: int) -> Batch:
        return batch

    def training_step(self, batch: Batch) -> None:
        def closure() -> Tensor:
            for each in self.trainer.optimizers:
                each.zero_grad()
            loss = self.loss(batch, 1 / self.trainer.num_training_batches)
            loss.backward()
            return loss.detach()

        optimizer, *others = self.trainer.optimizers
        with torch.sparse.check_sparse_tensor_invariants(False):
            optimizer.step(closure)  # type: ignore[arg-type]
            for other in others:
                other.step()

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        parameters = self.network.parameters()
        if self.encoder:
            return [torch.optim.Adam(parameters, lr=1e-3), self.encoder.optimizer(self.rate)]
        search = {"history_size": 6, "line_search_fn": "strong_wolfe", "tolerance_change": 1e-2}
        return [torch.optim.LBFGS(parameters, max_iter=60, **search)]  # type: ignore[arg-type]

    def precondition(self, inputs: Inputs, weights: Tensor) -> None:
        """Start from the prior, with each weight in units that suit the loss's curvature along it."""
        per_edit = weights[inputs.edit_pair].repeat_interleave(inputs.edit_slots.shape[1])
        edits = torch.bincount(
            inputs.edit_slots.ravel(), per_edit, minlength=int(self.network.slots.max()) + 1
        )
        curvature = self.penalties + 0.1 * torch.cat([weights @ inputs.dense.square(), edits]) ** 0.8
        self.network.scale = curvature.rsqrt().float()
        self.network.scale[inputs.dense.shape[1]] = 0
        self.network.offsets.data.zero_()


def _train(module: PairClassifier, batches: Sequence[Batch], epochs: int) -> None:
    lightning = logging.getLogger("pytorch_lightning")
    level = lightning.level
    lightning.setLevel(logging.ERROR)
    loader: DataLoader[Any] = DataLoader(batches, batch_size=None, collate_fn=lambda batch: batch)  # type: ignore[arg-type]
    try:
        # A DataLoader draws from the global generator even when it does not shuffle.
        with warnings.catch_warnings(), torch.random.fork_rng(devices=[]):
            warnings.filterwarnings("ignore", module="pytorch_lightning")
            Trainer(accelerator="cpu", max_epochs=epochs, barebones=True).fit(module.train(), loader)
    finally:
        lightning.setLevel(level)


def fit_frozen(network: Siamese, inputs: Inputs, targets: Tensor, weights: Tensor, penalty: float) -> None:
    module = PairClassifier(network, penalty)
    module.precondition(inputs, weights)
    _train(module, [Batch(inputs, targets, weights)], 1)


def finetune(
    network: Siamese, encoder: Encoder, batches: Sequence[Batch], penalty: float, settings: ClassifierSettings
) -> None:
    module = PairClassifier(network, penalty, encoder.train(), settings.finetune_rate)
    _train(module, batches, settings.finetune_epochs)
