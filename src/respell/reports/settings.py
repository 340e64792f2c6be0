"""Work out what a sweep varied, from its runs' configs and names."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import pandas as pd

from respell.runs.collection import Run

FOLDER = "folder"
"""Tells apart runs whose configs are equal, seed and all: their code or their files differed."""
UNKNOWN = ""
"""The value of a key that a run's config lacks."""
FEWEST_DRAWS = 5
_BOOKKEEPING = re.compile(
    r"(out|overwrite|show|objective|ratios|device|data\.url|backnormalize\.folder|(tracking|logger)\..*"
    r"|trainer\.(accelerator|progress|profiler|log_every_n_steps|enable_\w+))$"
)
"""Where a job runs and what it records. These make a setting only if the jobs are named after them."""
_ASSIGNMENT = re.compile(r"(?:^|[,/])([\w.@]+)=([^,/]*)")


def is_seed(key: str) -> bool:
    return bool(re.search(r"(^|[._])seed$", key))


def plain(value: Any) -> str | float:
    """A number, or else text as in an override."""
    if isinstance(value, list):
        return f"[{','.join(str(plain(each)) for each in value)}]"
    return value if type(value) in (str, int, float) else json.dumps(value)


def parsed(text: str) -> str | float:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text) if re.search(r"\d", text) else text
    return text.lower() if text in ("True", "False") else text


def spelled(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def shared_folders(values: pd.Series) -> str:
    """What all of a key's paths start with."""
    folders = [str(value).split("/")[:-1] for value in values if value not in (UNKNOWN, "null")]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "".join(f"{names[0]}/" for names in shared)


def keys_ending(word: str, keys: Sequence[str]) -> list[str]:
    """Job names, and users, give only the end of a key."""
    return [word] if word in keys else [key for key in keys if key.endswith(f".{word}")]


def differing(settings: pd.DataFrame) -> list[str]:
    """A key that some configs lack, such as those of an older version, does not differ for that alone."""
    return list(settings.columns[settings.nunique() > 1])


def read_settings(runs: Sequence[Run]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each run with the settings that differ, and the keys among them that the runs' names give.

    The names add what the configs lack: the choice from a config group, and the values of a job that failed
    before it wrote its config.
    """
    index = range(len(runs))
    settings = pd.DataFrame([_config(run) for run in runs], index, dtype=object)
    names = [{word: parsed(text) for word, text in _ASSIGNMENT.findall(run.name)} for run in runs]
    named = []
    for word, values in pd.DataFrame(names, index, dtype=object).items():
        key = _key_of(str(word), values, settings)
        settings[key] = settings[key].where(settings[key].notna(), values) if key in settings else values
        named.append(key)
    keys = differing(settings)
    return settings[keys].where(settings[keys].notna(), UNKNOWN), [key for key in named if key in keys]


def varied(settings: pd.DataFrame, named: Sequence[str]) -> list[str]:
    """The named keys, those that a search drew, and as few others as tell the settings apart.

    The rest follow from these, as a model's many keys do from `model`.
    """
    others = sorted(settings.columns, key=_precedence)
    drawn = [key for key in others if _is_drawn(settings[key])]
    keys = [key for key in dict.fromkeys([*named, *drawn]) if not is_seed(key)]
    return keys + telling(settings, keys, [key for key in others if not is_seed(key)])


def telling(settings: pd.DataFrame, known: Sequence[str], candidates: Sequence[str]) -> list[str]:
    """Each candidate that tells apart rows which the keys before it do not."""

    def distinct(keys: list[str]) -> int:
        return len(settings[keys].drop_duplicates()) if keys else 1

    kept = list(known)
    for key in candidates:
        if key not in kept and distinct([*kept, key]) > distinct(kept):
            kept.append(key)
    return kept[len(known) :]


def folder_of(run: Run) -> str:
    return re.sub(r"[,/]?[\w.]*seed=\d+", "", run.name).strip(",/") or "."


def _precedence(key: str) -> tuple[bool, bool, bool]:
    """Of keys that change together, one that names a choice says most."""
    return key != "model", key.startswith("reverse"), not key.endswith((".name", "._target_"))


def _is_drawn(values: pd.Series) -> bool:
    """A job's name has no room for all the keys of a large search."""
    return (
        values.is_unique and len(values) >= FEWEST_DRAWS and all(isinstance(each, float) for each in values)
    )


def _without(folder: str, value: Any) -> Any:
    """Paths inside the run's own folder differ only by what comes after it."""
    return f"{value}/".removeprefix(folder).rstrip("/") if f"{value}/".startswith(folder) else value


def _config(run: Run) -> dict[str, str | float]:
    inside = f"{run.settings.get('out')}/"
    settings = dict(run.settings)
    if (
        "optimizer._target_" in settings
    ):  # an empty group has no key, and would pass for one that older runs lack
        settings.setdefault("scheduler._target_", "none")
        chosen = {key.split(".")[1] for key in settings if key.startswith("callbacks.")}
        settings["callbacks"] = "+".join(sorted(chosen)) or "none"
    return {
        "model" if key == "model_config" else key: plain(_without(inside, value))
        for key, value in settings.items()
        if not _BOOKKEEPING.match(key)
    }


def _key_of(word: str, values: pd.Series, settings: pd.DataFrame) -> str:
    """Of the keys that end in a word of the names, the one whose values agree with theirs."""
    return max(
        keys_ending(word, list(settings.columns)),
        key=lambda key: ((settings[key] == values).sum(), settings[key].nunique() > 1),
        default=word,
    )
