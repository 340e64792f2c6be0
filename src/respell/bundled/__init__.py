"""The model that comes with respell."""

from pathlib import Path

BUNDLED = Path(__file__).resolve().parent / "ligurian"


def names_bundled(path: Path) -> bool:
    """Whether a user means the bundled model by this path."""
    return path == Path("bundled") and not path.exists()


def model_folder(path: Path) -> Path:
    """The model that a user means: the bundled one, the one in this run folder, or this folder itself."""
    if names_bundled(path):
        return BUNDLED
    return path / "model" if (path / "model" / "config.json").is_file() else path
