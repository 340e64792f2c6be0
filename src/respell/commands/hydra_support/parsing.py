"""Hand a command line to Hydra's parser."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

_CONFIG_DIR = ("-cd", "--config-dir")
_WITH_VALUE = {*_CONFIG_DIR, "-cp", "--config-path", "-cn", "--config-name", "-c", "--cfg", "-p", "--package"}


def split_flags(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The overrides, and the flags with their values. Hydra's parser takes no flag between two overrides."""
    overrides: list[str] = []
    flags: list[str] = []
    for before, argument in pairwise(["", *arguments]):
        is_value = before in _WITH_VALUE or (
            before in ("-i", "--info") and argument.replace("-", "").isalpha()
        )
        (flags if is_value or argument.startswith("-") else overrides).append(argument)
    return overrides, flags


def config_dir(flags: Sequence[str]) -> str | None:
    words = [word for flag in flags for word in (flag.split("=", 1) if flag.startswith("-") else [flag])]
    return next((value for flag, value in pairwise(words) if flag in _CONFIG_DIR), None)


@contextmanager
def command_line(arguments: Sequence[str]) -> Iterator[None]:
    """Inside the block, Hydra parses these arguments.

    One of its flags has an object for a help text, which argparse refuses.
    """
    add_argument = argparse.ArgumentParser.add_argument

    def add_with_text(parser: argparse.ArgumentParser, *names: str, **options: Any) -> argparse.Action:
        if not isinstance(options.get("help"), str | None):
            options["help"] = str(options["help"])
        return add_argument(parser, *names, **options)

    original, sys.argv = sys.argv, [sys.argv[0], *arguments]
    argparse.ArgumentParser.add_argument = add_with_text  # type: ignore[method-assign,assignment]
    try:
        yield
    finally:
        argparse.ArgumentParser.add_argument = add_argument  # type: ignore[method-assign]
        sys.argv = original
