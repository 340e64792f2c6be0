"""The ready models: each folder here is one, known by its name."""

from pathlib import Path

HOME = Path(__file__).resolve().parent
BUNDLED = HOME / "ligurian"
"""The default, which is also called `bundled`."""


def ready_models() -> dict[str, Path]:
    return {config.parent.name: config.parent for config in sorted(HOME.glob("*/config.json"))}
