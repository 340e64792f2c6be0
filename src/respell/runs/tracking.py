"""One W&B run per job, with its curves kept in the run folder too."""

import json
import math
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from respell.errors import RespellError, require

HISTORY = "history.jsonl"
TABLE_ROWS = 10_000  # W&B's limit
STEP = "trainer/global_step"  # as Lightning's WandbLogger calls it
FINAL = "final"
"""In a run's summary, the scores of the saved model stand under this name, apart from the curves."""
_MODE_ALIASES = {"dryrun": "offline", "run": "online"}


@dataclass
class Tracking:
    mode: str
    project: str
    entity: str | None
    group: str | None
    name: str | None
    tags: list[str]
    id: str | None = None
    log_model: bool = False

    def __post_init__(self) -> None:
        self.mode = _MODE_ALIASES.get(self.mode, self.mode)
        modes = ("offline", "online", "disabled")
        require(self.mode in modes, f"tracking.mode must be one of {', '.join(modes)}, not {self.mode!r}")


class Tracker:
    """Takes a job's figures. `run` is the W&B run, or None when tracking is disabled.

    The job's own files go into `folder`. Those of loggers and callbacks go into `home`, where nothing removes them.
    """

    def __init__(
        self, folder: Path, run: Any = None, home: Path | None = None, config: Mapping[str, Any] | None = None
    ) -> None:
        self.folder, self.run, self.home, self.config = folder, run, home or folder, config or {}

    def record(self, values: Mapping[str, float | str]) -> None:
        """Add one point to the folder's curves."""
        with (self.folder / HISTORY).open("a", encoding="utf-8") as history:
            history.write(json.dumps(values) + "\n")

    def log(self, values: Mapping[str, float | str]) -> None:
        """Add one point to the curves, W&B's too."""
        self.record(values)
        if self.run:
            self.run.log(dict(values))

    def replay(self, steps: float = math.inf) -> None:
        """A job that goes on gets a new W&B run. Give it the curves so far, up to this many steps."""
        if self.run and (self.folder / HISTORY).is_file():
            for point in read_history(self.folder):
                if point.get("step", 0) <= steps:
                    self.run.log(_as_logged(point))

    def model(self, folder: Path) -> None:
        """Record a model folder as an artifact."""
        if self.run:
            self.run.log_artifact(str(folder), name=f"respell-{self.run.id}", type="model")

    def summarize(self, scores: Mapping[str, Any]) -> None:
        """Record final scores; nested keys are joined by slashes."""
        if self.run:
            self.run.summary.update(flatten(scores))

    def table(self, name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        if self.run:
            import wandb

            data = [list(row) for row in rows[:TABLE_ROWS]]
            self.run.log({name: wandb.Table(columns=list(columns), data=data)})

    def files(self, paths: Mapping[str, Path]) -> None:
        """Record images and HTML pages by name."""
        if self.run:
            import wandb

            for name, path in paths.items():
                page = path.suffix == ".html"
                self.run.log({name: wandb.Html(str(path), inject=False) if page else wandb.Image(str(path))})


def read_history(folder: Path) -> list[dict[str, Any]]:
    """A job's curves. An epoch that was run again after a kill counts once, and a torn line not at all."""
    points = []
    for line in (folder / HISTORY).read_bytes().splitlines():
        with suppress(ValueError):
            points.append(json.loads(line))
    return list({point.get("epoch", index): point for index, point in enumerate(points)}.values())


def flatten(values: Mapping[str, Any], prefix: str = "", separator: str = "/") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, name + separator, separator) if isinstance(value, Mapping) else {name: value}
    return flat


def without(config: Mapping[str, Any], unread: Container[str], prefix: str = "") -> dict[str, Any]:
    """The config without the settings that a job does not read, by their dotted keys."""
    return {
        key: without(value, unread, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in config.items()
        if prefix + key not in unread
    }


@contextmanager
def _discreet() -> Iterator[None]:
    """Unless the user says otherwise, W&B prints nothing and reports no errors home."""
    defaults = {"WANDB_ERROR_REPORTING": "false", "WANDB_SILENT": "true"}
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextmanager
def track(
    settings: Tracking, folder: Path, job_type: str, config: Mapping[str, Any], work: Path | None = None
) -> Iterator[Tracker]:
    """Open the job's run and always finish it, so that the next job of a sweep gets its own.

    W&B's files go into `folder` unless WANDB_DIR is set, and so do the tracker's unless `work` names another.
    """
    work, config = work or folder, _filled(config)
    work.mkdir(parents=True, exist_ok=True)
    if settings.mode == "disabled":
        yield Tracker(work, home=folder, config=config)
        return
    with _discreet(), _wandb_run(settings, folder, job_type, config) as run:
        for curves in ("train/*", "valid/*", "classifier-*", "finetune-*"):
            run.define_metric(curves, step_metric=STEP)
        yield Tracker(work, run, folder, config)


def _filled(config: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that have a value."""
    values = {key: _filled(value) if isinstance(value, Mapping) else value for key, value in config.items()}
    return {key: value for key, value in values.items() if value not in (None, {}, [])}


def _as_logged(point: dict[str, Any]) -> dict[str, Any]:
    """Lightning counts epochs and steps from 0."""
    if "step" not in point:
        return point
    scores = {name: value for name, value in point.items() if "/" in name}
    return scores | {"epoch": point["epoch"] - 1, STEP: point["step"] - 1}


@contextmanager
def _wandb_run(settings: Tracking, folder: Path, job_type: str, config: Mapping[str, Any]) -> Iterator[Any]:
    import wandb

    if wandb.run and wandb.run.id == os.environ.get("WANDB_RUN_ID"):
        yield wandb.run  # a sweep's agent names one run, and the calling program has opened it
        return
    run, failed = _start_run(settings, folder, job_type, config), True
    try:
        yield run
        failed = False
    finally:
        run.finish(exit_code=int(failed))


def _start_run(settings: Tracking, folder: Path, job_type: str, config: Mapping[str, Any]) -> Any:
    """It stands beside any run that the calling program has open."""
    import wandb

    tags = [*settings.tags, *os.environ.get("WANDB_TAGS", "").split(",")]
    try:
        if settings.mode == "online":
            wandb.setup(wandb.Settings(mode="online"))  # tracking.mode outranks WANDB_MODE
            if not wandb.login(prompt=False):
                raise wandb.Error("no API key")
        return wandb.init(
            dir=os.environ.get("WANDB_DIR") or folder,
            id=settings.id,
            reinit="create_new" if wandb.run else "default",
            project=settings.project,
            entity=settings.entity,
            group=settings.group,
            name=settings.name or os.environ.get("WANDB_NAME") or folder.resolve().name,
            tags=list(dict.fromkeys(tag.strip()[:64] for tag in tags if tag.strip())),
            job_type=job_type,
            config=dict(config),
            mode="online" if settings.mode == "online" else "offline",
            settings=wandb.Settings(console="off"),
        )
    except wandb.Error as error:
        cause = str(error).splitlines()[0]
        raise RespellError(
            f"W&B did not start ({cause}); run `wandb login` or use tracking.mode=offline"
        ) from error
