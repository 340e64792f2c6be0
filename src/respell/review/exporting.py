"""Keep clusters.json and its companions in step with the decisions, without making the user wait."""

import logging
import threading

from respell.errors import RespellError
from respell.variants.project import Project

DELAY = 1.5
"""Seconds without another decision."""

log = logging.getLogger(__name__)


class Exporter:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._written: int | None = None  # An earlier server may have been killed before it wrote them.
        self._timer = threading.Timer(DELAY, self._write)
        self._lock = threading.Lock()

    def schedule(self) -> None:
        self._timer.cancel()
        self._timer = timer = threading.Timer(DELAY, self._write)
        timer.start()

    def finish(self) -> None:
        self._timer.cancel()
        self._write()

    def _write(self) -> None:
        with self._lock:
            try:
                if (revision := self.project.labels.revision()) != self._written:
                    self.project.write_clusters()
                    self._written = revision
            except (RespellError, OSError) as error:
                log.warning("the labels are saved, but the cluster files were not written: %s", error)
