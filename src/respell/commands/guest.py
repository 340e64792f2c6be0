"""Leave the process of a program that calls respell as it was."""

import logging
import os
import random
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch


@contextmanager
def as_a_guest() -> Iterator[None]:
    """Undo what libraries set as they load and start. Show progress, unless the program has set up logging."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ))
        stack.enter_context(warnings.catch_warnings())
        stack.callback(random.setstate, random.getstate())
        if "WANDB_SERVICE" not in os.environ:
            stack.callback(_end_wandb_service)
        log = logging.getLogger("respell")
        if not log.hasHandlers():
            log.addHandler(handler := logging.StreamHandler())
            stack.callback(log.removeHandler, handler)
            stack.callback(log.setLevel, log.level)
            log.setLevel(log.level or logging.INFO)
        yield


def _end_wandb_service() -> None:
    """It would keep our settings for the program's own runs."""
    if "WANDB_SERVICE" in os.environ:
        import wandb

        wandb.teardown()
