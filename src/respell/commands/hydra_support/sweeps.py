"""Keep a sweep going past a failed job, keep its jobs' output apart, and sum up at the end."""

import logging
import math
import re
import shutil
import sys
import traceback
import uuid
from collections import Counter
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.utils import JobReturn, JobStatus
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from respell.commands.hydra_support.launchers import mend_submitit, prepare_launcher
from respell.errors import RespellError
from respell.runs.folder import FAILURE, METRICS
from respell.text.files import read_json, write_json, write_text

JOB_LOG = "job.log"
FAILURES_SHOWN = 20


class Sweep(Callback):
    """Hydra copies this object to each job, wherever it runs; jobs report back through files."""

    def __init__(self) -> None:
        self.folder: Path | None = None

    def __getstate__(self) -> dict[str, Any]:
        """submitit copies this object in the middle of a job that runs out of time, while its log is open."""
        return {name: value for name, value in vars(self).items() if name != "output"}

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        self.folder = Path(config.hydra.sweep.dir).resolve()
        self.outcomes = self.folder / f".outcomes-{uuid.uuid4().hex[:12]}"
        prepare_launcher(config)
        self.parallel = not config.hydra.launcher._target_.endswith(".BasicLauncher")

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        if not self.folder:
            return
        mend_submitit(config.hydra.launcher)  # the job pickles its result
        job = Path(config.hydra.runtime.output_dir)
        if _is_traceback(job / FAILURE):
            (job / FAILURE).unlink()
        self.before = _finished_at(job)
        self.output = ExitStack()
        if self.parallel:
            log = self.output.enter_context((job / JOB_LOG).open("a", encoding="utf-8", buffering=1))
            self.output.enter_context(redirect_stdout(log))
            self.output.enter_context(redirect_stderr(log))
            for handler in logging.getLogger().handlers:
                if type(handler) is logging.StreamHandler:
                    self.output.callback(handler.setStream, handler.setStream(log))

    def on_job_end(self, config: DictConfig, job_return: JobReturn, **kwargs: Any) -> None:
        if not self.folder:
            return
        self.output.close()
        job = Path(config.hydra.runtime.output_dir)
        status, cause = "skipped" if self.before and self.before == _finished_at(job) else "finished", ""
        if job_return.status == JobStatus.FAILED:
            error = _error_of(job_return)
            status, cause = "failed", _cause(error)
            # Hydra would raise the error and launch no further batch. Optuna takes NaN for a failed trial.
            job_return.status, job_return.return_value = JobStatus.COMPLETED, math.nan
            if not (job / FAILURE).exists():
                write_text(job / FAILURE, f"{cause}\n\n{''.join(traceback.format_exception(error))}")
        name = job.resolve().relative_to(self.folder).as_posix()
        print(f"{status}: {name}{cause and ': '}{cause}", file=sys.stderr, flush=True)
        outcome = {"name": name, "status": status, "cause": cause}
        write_json(self.outcomes / f"{config.hydra.job.num:06}.json", outcome)

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        outcomes = [read_json(path) for path in sorted(self.outcomes.glob("*.json"))]
        shutil.rmtree(self.outcomes, ignore_errors=True)
        counts = Counter(outcome["status"] for outcome in outcomes)
        summary = (
            f"{config.hydra.sweep.dir}: {counts['finished']} finished, {counts['skipped']} skipped as finished before, "
            f"{counts['failed']} failed"
        )
        failures = [f"  {each['name']}: {each['cause']}" for each in outcomes if each["status"] == "failed"]
        if failures:
            advice = f"Each has a {FAILURE}. Run the command again to retry them."
            # Hydra turns a callback's exceptions into warnings, but lets an exit pass.
            sys.exit("\n".join([summary, *failures[:FAILURES_SHOWN], advice]))
        print(summary)


def _finished_at(job: Path) -> int | None:
    return (job / METRICS).stat().st_mtime_ns if (job / METRICS).is_file() else None


def _is_traceback(path: Path) -> bool:
    """Whether a sweep wrote this file, and not the user."""
    return path.is_file() and bool(re.match(rb"[^\n]*\n\n.*Traceback", path.read_bytes(), re.DOTALL))


def _error_of(failed: JobReturn) -> BaseException:
    """Hydra raises the error of a job that counts as failed, and returns that of one that counts as completed."""
    return replace(failed, status=JobStatus.COMPLETED).return_value


def _cause(error: BaseException) -> str:
    message = str(error).strip().partition("\n")[0]
    return message if isinstance(error, RespellError | OSError) else f"{type(error).__name__}: {message}"
