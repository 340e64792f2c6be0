"""Keep the result files in step with the decisions, without making anyone wait for them."""

import logging
import threading
from collections.abc import Callable

from respell.errors import RespellError

ALL = "*"
DELAY = 0.3
"""Seconds without another decision."""

log = logging.getLogger(__name__)


class Exporter:
    """`write` returns what it had to leave undone. A program does not end while a write is due."""

    def __init__(self, write: Callable[[], dict[str, str]]) -> None:
        self.problems: dict[str, str] = {}
        """Why files are out of date, by name or under ALL."""
        self._write, self._due = write, False
        self._timer = threading.Timer(DELAY, self.flush)
        self._lock = threading.Lock()

    def schedule(self) -> None:
        self._due = True
        self._timer.cancel()
        self._timer = timer = threading.Timer(DELAY, self.flush)
        timer.daemon = False
        timer.start()

    def flush(self) -> dict[str, str]:
        """Bring the files up to date, as far as they can be written, and return the problems."""
        with self._lock:
            if not (self._due or self.problems):
                return {}
            self._due = False
            try:
                problems = self._write()
            except (RespellError, OSError) as error:
                problems = {ALL: f"the decisions are saved, but the result files were not written: {error}"}
            for problem in set(problems.values()) - set(self.problems.values()):
                log.warning("%s", problem)
            self.problems = problems
            return problems
