"""Name some of many things in a message."""

from collections.abc import Sequence


def first_few(names: Sequence[str], count: int) -> str:
    """Such as `a, b and 3 more`."""
    return ", ".join(names[:count]) + f" and {len(names) - count:,} more" * (len(names) > count)
