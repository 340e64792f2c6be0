"""Expectation maximization under Lightning. An epoch is one round, and takes the whole corpus as one batch."""

import logging
import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pytorch_lightning import Callback, LightningModule, Trainer
from torch.utils.data import DataLoader

from respell.normalization.channel.learning import first_habits, one_round, with_candidates
from respell.normalization.channel.state import Labels, State
from respell.normalization.models.channel import ChannelSettings
from respell.normalization.training.fit import chosen_callbacks, explained, job_arguments
from respell.normalization.training.parts import Parts
from respell.normalization.training.settings import Hardware
from respell.normalization.unpaired.oracle import Oracle
from respell.runs.lightning import contained_training
from respell.runs.tracking import Tracker

EXPLORING_ROUNDS = 3
log = logging.getLogger(__name__)


class ChannelModule(LightningModule):
    """Every other round searches for new candidates. The reading is settled when such a round changes little.

    So no gold says when to stop. An oracle then answers, a lot before each round, until the reading settles again.
    """

    def __init__(self, state: State, labels: Labels, settings: ChannelSettings, oracle: Oracle) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.state, self.labels, self.settings, self.oracle = state, labels, settings, oracle
        self.is_asking = False
        self.scores: dict[str, float] = {}

    def configure_optimizers(self) -> None:
        """A round's counts take the place of gradients."""

    def train_dataloader(self) -> DataLoader[Any]:
        return DataLoader([0])  # type: ignore[arg-type]

    def training_step(self, *_: Any) -> None:
        state, is_new = self.state, not len(self.state.edits.letters)
        before = np.array(state.candidates.best().forms, object)
        if asks := self.is_asking and bool(self.oracle.lots):
            self.labels.answers |= self.oracle.answer(state, self.labels)
        if is_new:
            state = replace(state, edits=first_habits(state, self.labels))
        if searches := self.current_epoch % 2 == 0:
            state = replace(state, candidates=with_candidates(state, self.labels, widely=is_new))
        exploring = self.current_epoch < EXPLORING_ROUNDS
        self.state = one_round(state, self.labels, self.settings.weights, exploring)
        self.scores = self._scores(before)
        self.log_dict(self.scores, on_step=False, on_epoch=True, batch_size=1)
        is_settled = (
            searches and self.current_epoch > 0 and self.scores["train/changed"] <= self.settings.tolerance
        )
        is_late = self.current_epoch + 1 >= self.settings.rounds
        if is_settled or is_late:
            self.is_asking = True
            self.trainer.should_stop |= not (asks or self.oracle.lots)

    def _scores(self, before: np.ndarray) -> dict[str, float]:
        """The loss is the doubt about the best forms. The other figures are percentages of the tokens."""
        corpus, best = self.state.corpus, self.state.candidates.best()
        forms, mean = np.array(best.forms, object), partial(np.average, weights=corpus.counts)
        return {
            "train/loss": float(mean(-np.log(best.probabilities))),
            "train/changed": 100 * float(mean(forms != before)),
            "train/respelled": 100 * float(mean(forms != np.array(corpus.words, object))),
            "train/known": 100 * float(mean(self.state.lexicon.priors(best.forms).is_known)),
            "train/answers": len(self.labels.answers),
        }


class Progress(Callback):
    """A line for each round, and history.jsonl."""

    def __init__(self, tracker: Tracker, visible: bool) -> None:
        self.tracker, self.visible, self.started = tracker, visible, time.monotonic()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        assert isinstance(module, ChannelModule)
        number, seconds, scores = trainer.current_epoch + 1, time.monotonic() - self.started, module.scores
        self.tracker.record({"epoch": number, "step": number, "seconds": round(seconds, 1), **scores})
        if self.visible:
            shares = (scores[f"train/{name}"] for name in ("changed", "known"))
            log.info(
                "round %d: %.1f%% of the words changed, %.1f%% are in the lexicon, %.0f s",
                number,
                *shares,
                seconds,
            )


@contained_training()
def fit(module: ChannelModule, hardware: Hardware, parts: Parts, tracker: Tracker) -> None:
    added = chosen_callbacks(parts, tracker)
    arguments: dict[str, Any] = {
        "accelerator": "cpu",
        "max_epochs": hardware.max_epochs or -1,
        "callbacks": [Progress(tracker, hardware.progress), *added],
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        **job_arguments(parts, tracker),
    }
    with explained(parts.trainer):
        Trainer(**arguments | parts.trainer).fit(module)


@contained_training()
def fit_quietly(module: ChannelModule) -> None:
    """For a channel that is a step of another job: with no folder, logger or output."""
    Trainer(accelerator="cpu", max_epochs=-1, barebones=True).fit(module)
