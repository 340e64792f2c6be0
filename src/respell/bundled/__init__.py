"""The model that comes with respell."""

from pathlib import Path


def names_bundled(path: Path) -> bool:
    """Whether a user means the bundled model by this path."""
    return path == Path("bundled") and not path.exists()
