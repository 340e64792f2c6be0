"""Say what is wrong with a command's overrides, where Hydra's own words would mislead."""

import glob
import os.path
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from hydra import compose
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from respell.commands.hydra_support.configs import CONF, own_hydra, search_path
from respell.errors import RespellError
from respell.runs.tracking import flatten

OPEN_GROUPS = {"trainer", "logger", "callbacks", "optimizer", "scheduler"}
"""Their keys are arguments of a library's classes, and are checked when those are built."""


class Refusal(BaseException):
    """Carries a user's error past Hydra, which would print a line of its own before it, or only warn."""


@contextmanager
def explained(primary: Path, overrides: Sequence[str], config_dir: str | None) -> Iterator[None]:
    """Turn Hydra's errors into one line. `primary` is the command's config file, without `.yaml`."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        cause: BaseException | None = error
        while cause := cause and (cause.__cause__ or cause.__context__):
            if isinstance(cause, RespellError):
                raise cause from None
        raise RespellError(_explain(error, primary, overrides, config_dir)) from error


def _explain(error: Exception, primary: Path, overrides: Sequence[str], config_dir: str | None) -> str:
    message = " ".join(str(error).split("Config search path")[0].split())
    # Hydra would suggest adding the key with `+`, after which nothing reads it.
    if unknown := re.match(r"Could not override '(?!hydra)([^']+)'", message):
        key, settings = unknown[1], _settings(primary, overrides, config_dir)
        is_open = key.partition(".")[0] in OPEN_GROUPS & {each.partition(".")[0] for each in settings}
        hint = f" For an argument that is not listed, write +{key}=" * (is_open and not choices_with(key))
        return no_such_setting(key, settings) + hint
    if "missing EQUAL" in message:
        return "each argument has the form SETTING=VALUE; --help lists the settings"
    if (wrong := re.search(r"Could not find 'data/([^']+)'", message)) and Path(wrong[1]).is_file():
        return f"data= takes a named set; give a file as data.train={wrong[1]} or data.test={wrong[1]}"
    return message


def settings_in(config: DictConfig, hydra: bool = False) -> dict[str, Any]:
    """The values by their dotted keys, with interpolations as they are written."""
    own = config if hydra else OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    values = cast(dict[str, Any], OmegaConf.to_container(own))
    return flatten(values, separator=".") | {group: {} for group, value in values.items() if value == {}}


def choices_with(key: str) -> str:
    """The choices from a config group that bring this key, such as `callbacks=early_stopping`."""
    group, _, below = key.partition(".")
    files = sorted(CONF.glob(f"{glob.escape(group)}/*.yaml")) if below else []
    having = (
        file.stem
        for file in files
        if file.stem != "base"
        and any(
            f"{each}.".startswith(f"{below}.") for each in settings_in(cast(DictConfig, OmegaConf.load(file)))
        )
    )
    return " or ".join(f"{group}={name}" for name in having)


def no_such_setting(key: str, settings: Collection[str]) -> str:
    if key.endswith(("ckpt_path", "resume_from_checkpoint")):
        return f"this job has no setting {key}; the same command with the same out= resumes, and init= fine-tunes"
    groups = dict.fromkeys(each.partition(".")[0] for each in settings)
    if key.partition(".")[0] in groups and (choices := choices_with(key)):
        return f"this job has no setting {key}; it comes with {choices}"
    keys = [each for each in settings if each.startswith("reverse") == key.startswith("reverse")]
    name = key.rpartition(".")[2]
    names = {each: each.rpartition(".")[2] for each in keys}
    alike = get_close_matches(name, set(names.values()), cutoff=0.8)
    near = (
        [each for each in keys if names[each] == name]
        or get_close_matches(key, keys, cutoff=0.85)
        or [each for each in keys if names[each] in alike]
        or [each for each in keys if name in (*names[each].split("_"), _initials(names[each]))]
    )
    hint = f"did you mean {' or '.join(near[:3])}?" if near else f"there are {', '.join(groups)}."
    return f"this job has no setting {key}; {hint}"


def _initials(name: str) -> str:
    return "".join(word[:1] for word in name.split("_"))


def _settings(primary: Path, overrides: Sequence[str], config_dir: str | None) -> dict[str, Any]:
    """They depend on the files that the command chose."""
    folders = [primary.parent, *([Path(config_dir).absolute()] if config_dir else [])]
    chosen = [
        each
        for each in overrides
        if any(os.path.isfile(f"{folder}/{each.replace('=', '/')}.yaml") for folder in folders)  # noqa: PTH113
    ]
    search = search_path(config_dir)
    with own_hydra(primary.parent):
        config = compose(primary.name, [search])
        with suppress(HydraException):  # the mistake may be among them
            config = compose(primary.name, [*chosen, search])
    return settings_in(config)
