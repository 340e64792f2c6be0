"""The LightningModule that trains the pair classifier, over a frozen or a fine-tuned encoder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from respell.runs.lightning import Throughput, contained_training
from respell.runs.tracking import Tracker
from respell.variants.candidates.pairs import unpack
from respell.variants.features.measures import Described
from respell.variants.model.encoders import Encoder
from respell.variants.model.siamese import Inputs, Siamese
from respell.variants.settings import ClassifierSettings


class Batch(NamedTuple):
    inputs: Inputs | Described
    """`Described` where the encoder has yet to see the words."""
    targets: Tensor
    weights: Tensor


class PairClassifier(LightningModule):
    """Without an encoder, it is a logistic regression over frozen vectors, fitted in one batch by L-BFGS.

    With one, it goes on from there as a siamese network, and trains both in small batches.
    A checkpoint brings the network; one of a fine-tuning is loaded with `encoder=`, which gets its weights.
    """

    encoder: Encoder | None

    def __init__(
        self,
        network: Siamese | None = None,
        penalty: float = 1.0,
        encoder: Encoder | None = None,
        rate: float | None = None,
    ) -> None:
        super().__init__()
        self.save_hyperparameters({"penalty": float(penalty), "rate": rate}, logger=False)
        # No submodule: it stays on its own device, while the small network trains on the CPU.
        vars(self)["encoder"] = encoder
        self.automatic_optimization = False
        if network:
            self._adopt(network)

    def _adopt(self, network: Siamese) -> None:
        self.network = network
        self.penalties = torch.full_like(network.scale, self.hparams["penalty"])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if self.encoder:
            checkpoint["encoder"] = self.encoder.state_dict()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if not hasattr(self, "network"):
            state = checkpoint["state_dict"].items()
            self._adopt(
                Siamese.from_arrays({name.removeprefix("network."): each.numpy() for name, each in state})
            )
        if self.encoder and "encoder" in checkpoint:
            self.encoder.load_state_dict(checkpoint["encoder"])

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

    def on_train_epoch_start(self) -> None:
        self.throughput = Throughput()

    def training_step(self, batch: Batch) -> None:
        losses = []
        examples = int(batch.weights.count_nonzero())

        def closure() -> Tensor:
            for each in self.trainer.optimizers:
                each.zero_grad()
            loss = self.loss(batch, 1 / self.trainer.num_training_batches)
            loss.backward()
            losses.append(loss.detach() / batch.weights.sum())
            return loss.detach()

        optimizers = self.optimizers()
        first = optimizers[0] if isinstance(optimizers, list) else optimizers
        with torch.sparse.check_sparse_tensor_invariants(False):
            first.step(closure=closure)
            for other in self.trainer.optimizers[1:]:  # unwrapped, so that the two count as one step
                other.step()
        # L-BFGS takes all its steps in one of Lightning's.
        for logger in self.loggers:
            for step, loss in enumerate(losses[:-1], self.global_step - 1):
                logger.log_metrics({"train/loss_search": float(loss)}, step)
        self.log("train/loss", losses[-1], on_step=False, on_epoch=True, batch_size=examples)
        self.log_dict(self.throughput.step(self, losses[-1], examples * len(losses)))

    def validation_step(self, batch: Batch) -> None:
        self._score("valid", batch)

    def test_step(self, batch: Batch) -> None:
        self._score("test", batch)

    def predict_step(self, batch: Batch) -> Tensor:
        """The probability that each pair's words are variants."""
        slope, shift = self.network.calibration
        return torch.sigmoid(slope * self(batch.inputs) + shift)

    def _score(self, part: str, batch: Batch) -> None:
        logits, shares = self(batch.inputs), batch.weights / batch.weights.sum()
        loss = functional.binary_cross_entropy_with_logits(logits, batch.targets, shares, reduction="sum")
        accuracy = shares @ ((logits > 0) == batch.targets).float()
        scores = {f"{part}/loss": loss, f"{part}/accuracy": accuracy}
        self.log_dict(scores, batch_size=int(batch.weights.count_nonzero()))

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        parameters = self.network.parameters()
        if self.encoder:
            return [torch.optim.Adam(parameters, lr=1e-3), self.encoder.optimizer(self.hparams["rate"])]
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


@contained_training()
def _train(module: PairClassifier, batches: Sequence[Batch], epochs: int, tracker: Tracker | None) -> None:
    loader: DataLoader[Any] = DataLoader(batches, batch_size=None, collate_fn=lambda batch: batch)  # type: ignore[arg-type]
    arguments: dict[str, Any] = {"barebones": True}
    if tracker and tracker.run:
        arguments = dict.fromkeys(
            ("enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False
        )
        logger = WandbLogger(experiment=tracker.run, prefix="finetune" if module.encoder else "classifier")
        arguments |= {"logger": logger, "log_every_n_steps": 1}
    Trainer(accelerator="cpu", max_epochs=epochs, **arguments).fit(module.train(), loader)


def fit_frozen(network: Siamese, batch: Batch, penalty: float, tracker: Tracker | None = None) -> None:
    assert isinstance(batch.inputs, Inputs)
    module = PairClassifier(network, penalty)
    module.precondition(batch.inputs, batch.weights)
    _train(module, [batch], 1, tracker)


def finetune(
    network: Siamese,
    encoder: Encoder,
    batches: Sequence[Batch],
    penalty: float,
    settings: ClassifierSettings,
    tracker: Tracker | None = None,
) -> None:
    module = PairClassifier(network, penalty, encoder.train(), settings.finetune_rate)
    _train(module, batches, settings.finetune_epochs, tracker)
