"""What all training under Lightning shares: its loggers, its figures by step, and leaving no trace in the process."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.loggers import Logger, WandbLogger
from pytorch_lightning.loggers.logger import DummyLogger
from torch import Tensor
from torch.utils import deterministic

from respell.runs.tracking import Tracker

_LIBRARIES = ("pytorch_lightning", "lightning_fabric")
_ASKED_FOR = ("pytorch_lightning.profilers", "pytorch_lightning.callbacks")
"""These speak only when the user has turned them on."""


class Throughput:
    """Counts examples from the moment that it is made."""

    def __init__(self) -> None:
        self.started, self.examples = time.perf_counter(), 0

    def step(self, module: LightningModule, loss: Tensor, examples: int) -> dict[str, Tensor | float]:
        """The figures to log for a training step."""
        self.examples += examples * module.trainer.world_size
        return {
            "train/loss_step": loss.detach(),
            "train/learning_rate": module.trainer.optimizers[-1].param_groups[0]["lr"],
            "train/examples_per_second": self.examples / (time.perf_counter() - self.started),
        }


class _NoLogger(DummyLogger):
    """Some callbacks refuse to run without a logger, and profilers write into its folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    @property
    def save_dir(self) -> str:
        return str(self.folder)


def loggers_of(tracker: Tracker, factories: Sequence[Callable[..., Logger]]) -> list[Logger]:
    """Loggers that write into the job's folder. W&B's joins the job's run, and is left out if there is none."""
    loggers = []
    for factory in factories:
        logger = factory(save_dir=tracker.home, experiment=tracker.run)
        if not isinstance(logger, WandbLogger):
            logger.log_hyperparams(dict(tracker.config))
        elif not tracker.run:
            continue
        loggers.append(logger)
    return loggers or [_NoLogger(tracker.home)]


@contextmanager
def contained_training() -> Iterator[None]:
    """Lightning is quiet inside the block. Its log levels, torch's switches and the random state are put back."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        stack.enter_context(_own_random_state())
        stack.callback(setattr, torch.backends.cudnn, "benchmark", torch.backends.cudnn.benchmark)
        for name in _LIBRARIES:
            warnings.filterwarnings("ignore", module=name)
        for name in _LIBRARIES + _ASKED_FOR:
            stack.callback(logging.getLogger(name).setLevel, logging.getLogger(name).level)
            logging.getLogger(name).setLevel(logging.INFO if name in _ASKED_FOR else logging.ERROR)
        stack.callback(
            torch.use_deterministic_algorithms,
            torch.are_deterministic_algorithms_enabled(),
            warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
        )
        # Deterministic mode would fill each new tensor, which is slow.
        stack.callback(_fill_new_tensors, deterministic.fill_uninitialized_memory)  # type: ignore[attr-defined]
        _fill_new_tensors(False)
        try:
            yield
        except SystemExit as exit:
            if isinstance(exit.__context__, KeyboardInterrupt):  # Lightning turns it into an exit
                raise exit.__context__ from None
            raise
        except RuntimeError as error:
            # Lightning's teardown fails after a signal that came while it opened a data loader.
            if isinstance(error.__context__, KeyboardInterrupt | SystemExit):
                raise error.__context__ from None
            raise


@contextmanager
def _own_random_state() -> Iterator[None]:
    """Reading a GPU's state would start CUDA. Until it has started, that state is the seed alone."""
    started = torch.cuda.is_initialized()
    with ExitStack() as stack:
        if not started:
            stack.callback(torch.cuda.manual_seed_all, torch.initial_seed())
        stack.enter_context(torch.random.fork_rng(range(torch.cuda.device_count()) if started else []))
        yield


def _fill_new_tensors(fill: bool) -> None:
    deterministic.fill_uninitialized_memory = fill  # type: ignore[attr-defined]
