"""Compose one job for a Python call, with the command's checks, and without its logging and its exits."""

import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import compose
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from respell.commands.hydra_support.checks import check
from respell.commands.hydra_support.configs import CONF, own_hydra, search_path
from respell.commands.hydra_support.mistakes import explained
from respell.commands.hydra_support.overrides import (
    PATH_KEYS,
    quote_paths,
    with_implied_model,
    without_choice,
)
from respell.errors import RespellError, require


def override(key: str, value: Any) -> str:
    """A setting as the command line has it. A key below a group needs no `+`: the checks refuse a wrong one."""
    added = "++" if "." in key and key[0] not in "+~" else ""
    return f"{added}{key}={_spelled(key, value)}"


def _spelled(key: str, value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, str | os.PathLike):
        text = os.path.expanduser(value) if key in PATH_KEYS else os.fspath(value)  # noqa: PTH111
        return QuotedString(text, Quote.single).with_quotes()
    if isinstance(value, numbers.Real):
        return str(value)
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{name}:{_spelled(key, each)}" for name, each in value.items()) + "}"
    if isinstance(value, Sequence):
        return f"[{','.join(_spelled(key, each) for each in value)}]"
    if hasattr(value, "tolist"):  # of NumPy, pandas or torch
        return _spelled(key, value.tolist())
    raise RespellError(
        f"{key} takes a number, a text, a path or a list, not a {type(value).__name__}; "
        "name a class with _target_, or use `prepare` with a Trainer of your own"
    )


@contextmanager
def composed(
    config: str, overrides: Sequence[str], out: Path = Path(), config_dir: str | Path | None = None
) -> Iterator[DictConfig]:
    """The block runs as Hydra's job. `config` is a file below conf/, without `.yaml`."""
    overrides = with_implied_model(overrides) if config == "train" else overrides
    primary, overrides = CONF / config, quote_paths(list(map(without_choice, overrides)), sweep=False)
    for each in overrides:
        require(
            not each.startswith("-"), f"{each} is for the command line; each setting has the form KEY=VALUE"
        )
        require(
            not each.lstrip("+").startswith(("hydra.", "hydra/")), f"{each} has no effect in a Python call"
        )
    own = str(Path(config_dir).expanduser()) if config_dir else None
    require(not own or Path(own).is_dir(), f"{config_dir}: no such folder")
    places = [override("hydra.run.dir", out), override("hydra.sweep.dir", out)]
    with explained(primary, overrides, own), own_hydra(primary.parent):
        whole = compose(primary.name, [*overrides, *places, search_path(own)], True)
        require(
            whole.hydra.mode != RunMode.MULTIRUN,
            f"these settings make a sweep; run them with the command `respell {primary.name}`",
        )
        whole.hydra.mode, whole.hydra.runtime.output_dir = RunMode.RUN, str(out.absolute())
        HydraConfig.instance().set_config(whole)
        check(whole, primary.name)
        yield OmegaConf.masked_copy(whole, [str(key) for key in whole if key != "hydra"])
