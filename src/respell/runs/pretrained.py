"""Load Hugging Face models quietly, with one line for whatever goes wrong."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from respell.errors import RespellError


@contextmanager
def loading(what: str, remedy: str) -> Iterator[None]:
    """Import transformers within this block: it is optional, and slow to load."""
    try:
        from transformers import logging
    except ImportError:
        raise RespellError(
            f"{what} needs transformers; in the checkout, run: pip install '.[transformers]'"
        ) from None
    # Weights that a checkpoint lacks, such as its pooler's, are drawn from the global generator.
    with ExitStack() as undo, torch.random.fork_rng(devices=[]):
        undo.callback(logging.set_verbosity, logging.get_verbosity())
        logging.set_verbosity_error()
        if logging.is_progress_bar_enabled() and not sys.stderr.isatty():
            undo.callback(logging.enable_progress_bar)
            logging.disable_progress_bar()
        try:
            yield
        except Exception as error:  # the hub, its HTTP client and each file format have errors of their own
            cause = str(error).strip().partition("\n")[0]
            raise RespellError(f"cannot load {what}; {remedy} ({cause})") from error
