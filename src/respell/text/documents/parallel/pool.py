"""Worker processes that start alike on every system, and never outlive the run."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import cast

from respell.errors import RespellError
from respell.text.documents.parallel.worker import Work, take


@contextmanager
def workers(count: int, work: Work) -> Iterator[ProcessPoolExecutor]:
    """They are stopped with the block. If this process is killed, they notice, and end."""
    context = multiprocessing.get_context("spawn")
    others = set(context.active_children())
    try:
        with ProcessPoolExecutor(count, context, _start, (work,)) as pool:
            try:
                yield pool
            finally:
                for process in set(context.active_children()) - others:
                    process.kill()
    except BrokenProcessPool as error:
        raise RespellError(
            "a worker was killed; the same command goes on from here, and a lower --jobs takes less memory"
        ) from error


def _start(work: Work) -> None:
    def watch() -> None:
        cast(BaseProcess, multiprocessing.parent_process()).join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent answers it
    threading.Thread(target=watch, daemon=True).start()
    take(work)
