"""Progress bars that show only on a terminal, and only for work that takes a while."""

from collections.abc import Iterable

from tqdm import tqdm


class _Bar(tqdm):
    monitor_interval = 0  # or tqdm leaves a thread behind


def progress[T](items: Iterable[T], name: str) -> Iterable[T]:
    return _Bar(items, desc=name, disable=None, leave=False, delay=1)
