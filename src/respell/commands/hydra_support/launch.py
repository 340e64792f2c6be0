"""Run a job under Hydra, from a checkout or from an installed package."""

import os
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from functools import wraps
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from hydra.utils import to_absolute_path
from omegaconf import DictConfig, OmegaConf

from respell.commands.hydra_support.configs import CONF, own_hydra
from respell.commands.hydra_support.launchers import ready_config
from respell.commands.hydra_support.mistakes import Refusal, explained
from respell.commands.hydra_support.naming import job_name, swept_keys
from respell.commands.hydra_support.overrides import (
    anchor_paths,
    is_multirun,
    quote_paths,
    with_implied_model,
    without_choice,
)
from respell.commands.hydra_support.parsing import command_line, config_dir, split_flags
from respell.errors import RespellError, require
from respell.runs.tracking import Tracking


class SharedGroups(SearchPathPlugin):
    """Let a primary config in a subfolder of conf/ use the groups at the top, such as `tracking`."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        search_path.append("respell", f"file://{CONF}")


def launch(job: Callable[[DictConfig], Any], config: str, arguments: Sequence[str]) -> None:
    """Run `job` once, or once per combination with `-m`. `config` is a file below conf/, without `.yaml`."""
    given, flags = split_flags(arguments)
    given = with_implied_model(given) if config == "train" else given
    names = {flag.partition("=")[0] for flag in flags}
    require(
        not (names & {"-m", "--multirun"} and names & {"-c", "--cfg"}),
        "--cfg shows one job: leave out -m, and give each setting one value",
    )
    overrides = []
    for argument in map(ready_config, quote_paths(list(map(without_choice, given)), is_multirun(arguments))):
        key, _, value = argument.partition("=")
        overrides += [f"hydra.run.dir={value}", f"hydra.sweep.dir={value}"] if key == "out" else [argument]
    swept = swept_keys(overrides)
    OmegaConf.register_new_resolver(
        "job_name", lambda *always, _root_: job_name(swept, always, _root_), replace=True
    )
    primary = CONF / config
    OmegaConf.register_new_resolver("command", lambda: primary.name, replace=True)
    Plugins.instance().register(SharedGroups)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # or Hydra prints a traceback and exits by itself

    @wraps(job)
    def task(settings: DictConfig) -> Any:
        if HydraConfig.get().job.chdir:
            anchor_paths(settings)
        try:
            return job(settings)
        except (RespellError, OSError) as error:
            if in_sweep():
                raise
            raise Refusal(error) from None

    try:
        with explained(primary, overrides, config_dir(flags)), command_line([*overrides, *flags]):
            hydra.main(config_path=str(primary.parent), config_name=primary.name, version_base="1.3")(task)()
    except Refusal as refusal:
        raise refusal.args[0] from None
    except BrokenExecutor as error:
        raise RespellError(
            "a job's process died, often for lack of memory; run the sweep again with fewer jobs at once to resume it"
        ) from error


def plain(config: DictConfig) -> dict[str, Any]:
    """The config as plain containers, with interpolations resolved."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def typed[T](schema: type[T], config: DictConfig) -> T:
    """Build a dataclass from a config node; a wrong type or an unknown key is an error that names the key."""
    return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), plain(config))))


def from_conf[T](schema: type[T], key: str, *overrides: str) -> T:
    """The settings that `respell train` would have under a key, for programs that run no Hydra job."""
    with own_hydra(CONF):
        return typed(schema, OmegaConf.select(hydra.compose("train", list(overrides)), key))


def in_sweep() -> bool:
    return HydraConfig.get().mode == RunMode.MULTIRUN


def sweep_folder() -> Path | None:
    return Path(to_absolute_path(HydraConfig.get().sweep.dir)).resolve() if in_sweep() else None


def tracking_of(config: DictConfig) -> Tracking:
    """The job's tracking settings. The jobs of a sweep share a group and are named after their folders."""
    tracking = typed(Tracking, config.tracking)
    choices = HydraConfig.get().runtime.choices
    tracking.group = tracking.group or choices.get("experiment")
    # A model to fine-tune is of its own kind, whichever file gives the schedule.
    tags = (
        choices.get("experiment"),
        "fine-tuned" if config.get("init") else choices.get("model"),
        choices.get("data"),
    )
    tracking.tags += filter(None, tags)
    if sweep := sweep_folder():
        job = Path(HydraConfig.get().runtime.output_dir).resolve()
        tracking.group = tracking.group or sweep.name
        tracking.name = tracking.name or job.relative_to(sweep).as_posix()
        if shared := os.environ.get("WANDB_RUN_ID"):  # it would make all jobs one run
            tracking.id = f"{shared}-{uuid.uuid4().hex[:8]}"
    return tracking


def recorded(config: DictConfig) -> dict[str, Any]:
    """The config for the run's record. With the group that W&B was given, a report can join it."""
    settings = plain(config)
    settings["tracking"]["group"] = tracking_of(config).group
    return settings
