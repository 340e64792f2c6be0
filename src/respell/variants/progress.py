"""Progress bars that show only on a terminal, and only for work that takes a while."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


class _Bar(tqdm):
    monitor_interval = 0  # or tqdm leaves a thread behind


def progress(items: Iterable[T], name: str) -> Iterable[T]:
    return _Bar(items, desc=name, disable=None, leave=False, delay=1)
