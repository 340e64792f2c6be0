"""Spell an option in a message as the user would type it, which depends on the command."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

KEYWORDS, FLAGS, DATA_KEYS, RULE_FLAGS = "{}={}", "--{} {}", "data.{}={}", "--rules-{} {}"
_FORM = ContextVar("form", default=KEYWORDS)


@contextmanager
def options_as(form: str) -> Iterator[None]:
    token = _FORM.set(form)
    try:
        yield
    finally:
        _FORM.reset(token)


def option(name: str, value: str) -> str:
    """Such as `--encoding cp1252` or `data.encoding=cp1252`."""
    return _FORM.get().format(name, value)
