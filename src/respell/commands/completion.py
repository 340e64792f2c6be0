"""`respell --shell-completion`: Hydra's scripts for bash, zsh and fish, for all the commands.

The shell calls `respell -sc query=SHELL`, with the line so far in COMP_LINE.
"""

import glob
import importlib
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from respell.commands.hydra_support.overrides import PATH_KEYS
from respell.commands.hydra_support.parsing import config_dir, split_flags
from respell.errors import RespellError, require


def main(arguments: Sequence[str], commands: Collection[str]) -> None:
    require(
        re.fullmatch("(install|uninstall|query)=(bash|zsh|fish)", " ".join(arguments)),
        "give install=SHELL or uninstall=SHELL, where SHELL is bash, zsh or fish",
    )
    if not arguments[0].startswith("query"):
        importlib.import_module("respell.commands.evaluate").main(["-sc", *arguments])
        return
    line = os.environ.get("COMP_LINE", "")
    *words, last = re.split(r"\s+", line[: int(os.environ.get("COMP_POINT") or len(line))].lstrip())
    if len(words) < 2:
        _offer(commands, last)
    elif words[1] in commands:
        command = importlib.import_module(f"respell.commands.{words[1]}")
        key, equals, value = last.partition("=")
        if hasattr(command, "parser"):
            if last.startswith("-"):  # otherwise the shell offers files
                parser = command.parser()
                parser.color = False
                _offer(re.findall(r"(?<=\s)--[\w-]+", parser.format_help()), last)
        elif equals and key.lstrip("+") in PATH_KEYS:
            _offer([f"{key}={path}" for path in _paths(value)], last)
        elif split_flags([words[-1], last])[0][-1:] == [last]:
            with suppress(RespellError):
                command.main([*_ask_hydra(words[2:], last), "-sc", *arguments])


def _ask_hydra(words: Sequence[str], last: str) -> list[str]:
    """Leave in the line what Hydra can parse and what decides the settings, and return the flags that it needs."""
    overrides, flags = split_flags(words)
    simple = [each for each in overrides if re.fullmatch(r"[\w@/]+=\w+", each, re.ASCII)]
    os.environ["COMP_LINE"] = " ".join(["respell", *simple, last])
    folder = config_dir(flags)
    return ["--config-dir", os.path.expanduser(folder)] if folder else []  # noqa: PTH111


def _paths(start: str) -> list[str]:
    """As they were begun: Path would drop a leading `./`."""
    return [path + os.sep * os.path.isdir(path) for path in glob.glob(f"{glob.escape(start)}*")]  # noqa: PTH112, PTH207


def _offer(choices: Collection[str], start: str) -> None:
    print(*sorted({each for each in choices if each.startswith(start)}), sep="\n")
