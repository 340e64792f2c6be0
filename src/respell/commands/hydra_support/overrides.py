"""Let file names stand in Hydra overrides as users type them."""

import os.path
from collections.abc import Sequence

from hydra.core.override_parser.types import Quote, QuotedString

PATH_KEYS = {
    "backnormalize.folder",
    "checkpoint",
    "column",
    "corpus",
    "data.mono",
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
    "oracle",
    "out",
    "predictions",
    "ratios",
    "references",
    "reverse.network.checkpoint",
    "sources",
    "wordlist",
}


def is_multirun(arguments: Sequence[str]) -> bool:
    return not {"-m", "--multirun", "hydra.mode=MULTIRUN"}.isdisjoint(arguments)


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
