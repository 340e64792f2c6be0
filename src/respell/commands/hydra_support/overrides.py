"""Let file names stand in Hydra overrides as users type them."""

import os.path
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.utils import to_absolute_path
from omegaconf import DictConfig, ListConfig, OmegaConf

from respell.commands.hydra_support.configs import CONF

PATH_KEYS = {
    "backnormalize.folder",
    "checkpoint",
    "column",
    "corpus",
    "data.answers",
    "data.corpus",
    "data.mono",
    "data.oracle",
    "data.synthetic",
    "data.test",
    "data.test_target",
    "data.train",
    "data.train_target",
    "data.valid",
    "data.valid_target",
    "encoder.name",
    "init",
    "labels",
    "model.network.checkpoint",
    "mono",
    "oracle",
    "out",
    "predictions",
    "ratios",
    "references",
    "reverse.network.checkpoint",
    "sources",
    "wordlist",
}
CHANNEL, ONLY_FOR_CHANNEL = "channel", ("data.answers", "data.oracle")


def with_implied_model(arguments: Sequence[str]) -> list[str]:
    """A corpus implies the channel. Hydra's defaults cannot depend on a setting, so it is chosen here."""
    keys = {
        key.lstrip("+") for key, _, value in (each.partition("=") for each in arguments) if value != "null"
    }
    is_implied = not keys.isdisjoint(("data.corpus", *ONLY_FOR_CHANNEL)) and keys.isdisjoint(
        ("model", "init", "experiment")
    )
    return [f"model={CHANNEL}"] * is_implied + list(arguments)


def is_multirun(arguments: Sequence[str]) -> bool:
    return not {"-m", "--multirun", "hydra.mode=MULTIRUN"}.isdisjoint(arguments)


def without_choice(argument: str) -> str:
    """`GROUP=null` and `~GROUP` choose its file `none`, if it has one. Hydra takes null in files only."""
    group, _, value = (f"{argument[1:]}=null" if argument.startswith("~") else argument).partition("=")
    if value.lower() not in ("null", "false") or not (group.isidentifier() and (CONF / group).is_dir()):
        return argument
    return f"{group}=none" if (CONF / group / "none.yaml").is_file() else f"~{group}"


def quote_paths(arguments: Sequence[str], sweep: bool) -> list[str]:
    """Quote the values of path keys. In a multirun, commas between file names still make a sweep."""
    quoted = []
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if equals and key.lstrip("+") in PATH_KEYS:
            value = _quote(value, sweep and key != "out")
        quoted.append(key + equals + value)
    return quoted


def _quote(value: str, sweep: bool) -> str:
    path = os.path.expanduser(value)  # noqa: PTH111 - Path would also rewrite "a//b" and "./a"
    if not os.path.lexists(path):
        ends = value[:1] + value[-1:]
        if value == "null" or ends in ("''", '""'):
            return value
        if ends == "[]" and "],[" not in value:
            return (
                "[" + ",".join(_quote(item.strip(), False) for item in value[1:-1].split(",") if item) + "]"
            )
        if sweep and "," in value:
            return value if ends == "[]" else ",".join(_quote(item, False) for item in value.split(","))
    return QuotedString(text=path, quote=Quote.single).with_quotes()


def anchor_paths(config: DictConfig) -> None:
    """With `hydra.job.chdir`, let the user's file names mean what they did where the command was typed."""

    def anchored(value: Any) -> Any:
        if isinstance(value, ListConfig):
            return list(map(anchored, value))
        is_there = isinstance(value, str) and os.path.lexists(to_absolute_path(value))
        return to_absolute_path(value) if is_there else value

    for key in PATH_KEYS - {"column", "out"}:
        if value := OmegaConf.select(config, key):
            OmegaConf.update(config, key, anchored(value))
