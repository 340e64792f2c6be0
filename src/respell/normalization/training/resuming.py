"""Decide whether a run goes on from its checkpoint or starts again."""

import copy
import logging
import zipfile
from pathlib import Path

import torch

from respell.normalization.training.callbacks import KeepBest
from respell.normalization.training.module import NormalizerModule
from respell.runs.folder import CHECKPOINT
from respell.runs.tracking import HISTORY, Tracker

_TRAINER_STATE = ("epoch", "global_step", "loops", "lr_schedulers", "pytorch-lightning_version")
log = logging.getLogger(__name__)


def resume_point(tracker: Tracker, module: NormalizerModule, best: KeepBest) -> Path | None:
    """The job's checkpoint, if it can be used. The curves go on from there, or else begin again too."""
    checkpoint = tracker.folder / CHECKPOINT
    if checkpoint.is_file():
        try:
            steps = _restore(checkpoint, copy.deepcopy(module), copy.deepcopy(best))
        except Exception as error:  # torch has no error of its own for a file that does not load
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            log.info(
                "%s is damaged or from another version (%.80s); training starts again", checkpoint, cause
            )
        else:
            log.info("resuming from %s", checkpoint)
            tracker.replay(steps)
            return checkpoint
    (tracker.folder / HISTORY).unlink(missing_ok=True)
    return None


def _restore(checkpoint: Path, module: NormalizerModule, best: KeepBest) -> int:
    """Try what Lightning will do with the file, and return the steps that it has behind it."""
    with zipfile.ZipFile(checkpoint) as archive:
        if archive.testzip():  # torch writes checksums, but does not check them
            raise ValueError("wrong checksum")
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if missing := [key for key in _TRAINER_STATE if key not in state]:
        raise KeyError(*missing)
    best.load_state_dict(state["callbacks"][best.state_key])
    module.load_state_dict(state["state_dict"])
    module.new_optimizer().load_state_dict(state["optimizer_states"][0])
    return state["global_step"]
