"""`respell.train`, `respell.evaluate` and `respell.cluster`: the commands' own jobs, inside another program."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig, OmegaConf

from respell.commands import given
from respell.commands.guest import as_a_guest
from respell.commands.hydra_support.calling import composed, override
from respell.commands.hydra_support.launch import tracking_of
from respell.errors import RespellError, require
from respell.runs.folder import RECORD
from respell.text.files import digest
from respell.text.options import DATA_KEYS, KEYWORDS, options_as

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer
    from respell.variants.clustering.clusters import Cluster

GIVEN = "given"
"""The subfolder of a run that keeps what was given in memory."""
IN_MEMORY = "<in memory>"
_DATA = ("valid", "test", "mono", "corpus", "language", "answers")
_OVERRIDE = re.compile(r"[+~]*[\w./@]+=")


@as_a_guest()
def train(pairs: Any, overrides: Sequence[str], settings: dict[str, Any]) -> Normalizer:
    from respell.commands.train import run
    from respell.normalization.storage import load_model, save_model

    with ExitStack() as stack:
        if parent := _normalizer("init", settings.get("init")):
            settings = settings | {"init": _scratch(stack)}
            save_model(parent, settings["init"])
        config = stack.enter_context(_job("train", "data.train", pairs, overrides, _with_data(settings)))
        run(config)
        return load_model(Path(config.out))


@as_a_guest()
def evaluate(model: Any, pairs: Any, overrides: Sequence[str], settings: dict[str, Any]) -> dict[str, Any]:
    from respell.commands.evaluate import score

    normalizer = _normalizer("model", model)
    if normalizer:
        require("device" not in settings, "device has no effect: a normalizer runs where it was loaded")
    if model is not None:
        settings = settings | {"checkpoint": IN_MEMORY if normalizer else model}
    with _job("evaluate", "data.test", pairs, overrides, _with_data(settings)) as config:
        return score(config, normalizer)


@as_a_guest()
def cluster(corpus: Any, overrides: Sequence[str], settings: dict[str, Any]) -> list[Cluster]:
    corpus = given.settled("corpus", corpus)
    key = "wordlist" if given.is_word_list(corpus) else "corpus"
    with _job("variants/cluster", key, corpus, overrides, settings) as config:
        from respell.commands.cluster import run
        from respell.variants.project import Project

        return Project(Path(config.out)).clusters() if run(config)[1] else []


def _with_data(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The commonest keys of `data` are keywords of their own."""
    return {f"data.{key}" if key in _DATA else key: value for key, value in settings.items()}


def _scratch(stack: ExitStack) -> Path:
    return Path(stack.enter_context(TemporaryDirectory(prefix="respell-", ignore_cleanup_errors=True)))


def _normalizer(name: str, model: Any) -> Normalizer | None:
    """The model, if it is given in memory."""
    if model is None or isinstance(model, str | os.PathLike):
        return None
    from respell.normalization.normalizer import Normalizer

    require(
        isinstance(model, Normalizer), f"{name} takes a Normalizer or a path, not a {type(model).__name__}"
    )
    return model


@contextmanager
def _job(
    command: str, first_key: str, first: Any, overrides: Sequence[str], settings: Mapping[str, Any]
) -> Iterator[DictConfig]:
    """The job's config. Without `out`, its folder lasts as long as the block."""
    values = dict(_flattened(settings))
    if isinstance(first, str) and _OVERRIDE.match(first) and not Path(first).exists():
        overrides = [first, *overrides]
    elif first is not None:
        require(first_key not in values, f"{first_key} is given twice")
        values[first_key] = first
    for each in overrides:
        require(isinstance(each, str), f"expected KEY=VALUE, not {each!r:.40}; give other data by keyword")
    outs = [each.removeprefix("out=") for each in overrides if each.startswith("out=")]
    overrides = [each for each in overrides if not each.startswith("out=")]
    out, config_dir = values.pop("out", None) or next(reversed(outs), None), values.pop("config_dir", None)
    values |= {key: given.settled(key, values[key]) for key in given.KEYS & values.keys()}
    data = {key: value for key, value in values.items() if key in given.KEYS and given.is_data(key, value)}
    overrides += [override(key, IN_MEMORY if key in data else value) for key, value in values.items()]
    with ExitStack() as stack:
        scratch = _scratch(stack)
        folder = Path(out).expanduser() if out else scratch / "run"
        stack.enter_context(options_as(KEYWORDS if command.endswith("cluster") else DATA_KEYS))
        config = stack.enter_context(composed(command, overrides, folder, config_dir))
        if not out and tracking_of(config).mode == "offline" and "WANDB_RUN_ID" not in os.environ:
            config.tracking.mode = "disabled"  # its files would go with the folder
        for key, value in data.items():
            try:
                path = given.write_data(key, value, config, scratch)
            except UnicodeEncodeError as error:
                raise RespellError(
                    f"{key}: holds a character that is no Unicode text ({error.reason})"
                ) from error
            OmegaConf.update(
                config, key, str(stack.enter_context(_kept(path, Path(config.out))) if out else path)
            )
        yield config


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping) and f"{prefix}{name}" not in given.KEYS:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


@contextmanager
def _kept(path: Path, folder: Path) -> Iterator[Path]:
    """A copy in the run folder, named after its content. It stays if the run's record names it."""
    kept = folder / GIVEN / f"{path.stem}-{digest(path)[:12]}{path.suffix}"
    is_new = not kept.exists()
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, kept)
    try:
        yield kept
    finally:
        if is_new and not (
            (folder / RECORD).is_file() and kept.name.encode() in (folder / RECORD).read_bytes()
        ):
            kept.unlink()
            with suppress(OSError):
                kept.parent.rmdir()
