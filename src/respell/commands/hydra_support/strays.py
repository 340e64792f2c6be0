"""Find the keys that a command or its experiment adds to the config, and that nothing reads."""

import re
from collections.abc import Iterable

from omegaconf import DictConfig

from respell.commands.hydra_support.mistakes import OPEN_GROUPS, no_such_setting, settings_in
from respell.commands.hydra_support.request import Request
from respell.errors import RespellError

_MARKERS = {"ratios"}
"""Reports know the paper's experiments by this key."""


def refuse_strays(request: Request) -> None:
    added = [
        key
        for key, each in request.given.items()
        if (each.is_add() or each.is_force_add()) and not key.startswith("hydra")
    ]
    if not (added or "experiment" in request.given):
        return
    [default] = request.composed([])
    chosen = request.composed(request.groups) if request.groups else [default]
    known = {key: None for config in chosen for key in settings_in(config)}
    sections = {*map(str, default), *default.hydra.runtime.choices}
    foreign = [key for key in known if key.partition(".")[0] not in sections | _MARKERS]
    new = [
        key
        for name in added
        if name not in request.groups
        for key in _leaves(name, request)
        if not any(_overlap(key, each) for each in known)
    ]
    open_groups = [*OPEN_GROUPS & sections, *_open_networks(chosen)]
    used = [*open_groups, *request.interpolated([request.config, *chosen])]
    for key in new + foreign:
        if not any(_overlap(key, each) for each in used):
            raise RespellError(no_such_setting(key, [each for each in known if each not in foreign]))


def _leaves(key: str, request: Request) -> list[str]:
    value = request.given[key].value()
    return [f"{key}.{name}" for name in value] if isinstance(value, dict) else [key]


def _open_networks(configs: Iterable[DictConfig]) -> set[str]:
    """A model of the user's own may have settings that its YAML file leaves out. It checks them itself."""
    names = {
        (key, settings_in(config).get(f"{key}.name")) for config in configs for key in ("model", "reverse")
    }
    return {f"{key}.network" for key, name in names if re.search("[.:]", str(name))}


def _overlap(first: str, second: str) -> bool:
    """Whether one key is the other, or lies below it."""
    return f"{first}.".startswith(f"{second}.") or f"{second}.".startswith(f"{first}.")
