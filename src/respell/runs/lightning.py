"""Run Lightning without leaving a trace in the process."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch.utils import deterministic

_LIBRARIES = ("pytorch_lightning", "lightning_fabric")


@contextmanager
def contained_training() -> Iterator[None]:
    """Lightning is quiet inside the block. Its log levels, torch's switches and the random state are put back."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        stack.enter_context(torch.random.fork_rng(devices=[]))
        for name in _LIBRARIES:
            warnings.filterwarnings("ignore", module=name)
            stack.callback(logging.getLogger(name).setLevel, logging.getLogger(name).level)
            logging.getLogger(name).setLevel(logging.ERROR)
        stack.callback(
            torch.use_deterministic_algorithms,
            torch.are_deterministic_algorithms_enabled(),
            warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
        )
        # Deterministic mode would fill each new tensor, which is slow.
        stack.callback(_fill_new_tensors, deterministic.fill_uninitialized_memory)  # type: ignore[attr-defined]
        _fill_new_tensors(False)
        yield


def _fill_new_tensors(fill: bool) -> None:
    deterministic.fill_uninitialized_memory = fill  # type: ignore[attr-defined]
