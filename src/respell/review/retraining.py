"""Retraining in a process of its own, so that it never holds up an answer."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from respell.errors import RespellError
from respell.variants.project import Project


class Retrainer:
    """Runs one round at a time. `error` says why the last one failed."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.error: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._labels = 0
        self._lock = threading.Lock()

    @property
    def running(self) -> bool:
        return self._process is not None

    def start_if_due(self) -> None:
        """Start when a round's worth of labels is in or the queue is empty; after a failure, wait a round."""
        progress, size = self.project.progress(), self.project.round_size()
        if self.error and progress.labels < self._labels + size:
            return
        if progress.untrained >= (size if progress.queued else 1):
            self.start()

    def start(self) -> None:
        with self._lock:
            if self.running:
                return
            self.error, self._labels = None, self.project.progress().labels
            # -P keeps the user's working folder off the import path.
            command = [sys.executable, "-P", "-m", __name__, str(self.project.folder)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
            threading.Thread(target=self._watch, args=(self._process,), daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        said = process.communicate()[1].decode(errors="replace").strip().splitlines()
        if process.returncode:
            self.error = said[-1] if said and process.returncode > 0 else "the process was stopped"
        self._process = None

    def stop(self) -> None:
        if process := self._process:
            process.terminate()
            process.wait()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        Project(Path(sys.argv[1])).retrain()
    except (RespellError, OSError) as failure:
        sys.exit(str(failure))
