"""Progress bars that show only on a terminal, and only for work that takes a while."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], name: str) -> Iterable[T]:
    return tqdm(items, desc=name, disable=None, leave=False, delay=1)
