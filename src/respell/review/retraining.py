"""Retraining in a process of its own, so that it never holds up a decision."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable

from respell.errors import RespellError


class Retrainer:
    """Runs one job at a time. `error` says why the last one failed."""

    def __init__(self) -> None:
        self.error: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def running(self) -> bool:
        return self._process is not None

    def start(self, job: Callable[..., object], *arguments: object) -> None:
        """Call a module's function in another process, unless one is under way. The arguments must pickle."""
        with self._lock:
            if self.running:
                return
            self.error, call = None, pickle.dumps((job, arguments))
            # -P keeps the user's working folder off the import path.
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
            threading.Thread(target=self._watch, args=(self._process, call), daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes], call: bytes) -> None:
        said = process.communicate(call)[1].decode(errors="replace").strip().splitlines()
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
        function, values = pickle.load(sys.stdin.buffer)
        function(*values)
    except (RespellError, OSError) as failure:
        sys.exit(str(failure))
