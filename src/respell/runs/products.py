"""The files that each kind of job writes, by their paths in its folder. Any other file there is the user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from respell.errors import RespellError
from respell.runs.folder import CHECKPOINT, FINDINGS, LOCK, METRICS, RECORD, lock_of
from respell.runs.tracking import HISTORY
from respell.text.files import read_json

SYNTHETIC, REVERSE, MANIFEST = "synthetic", "reverse", "synthetic.json"
PARTS = ("valid", "test")
EXAMPLES = "examples.sqlite"
"""Lines of the corpus, for the questions of a model that was trained without pairs."""
CARD = "README.md"
CARD_MARK = "<!-- Training here again replaces this card. Delete this line to keep your own edits. -->"
_TRAINING = (
    "model/config.json",
    "model/weights.safetensors",
    "model/reranker.safetensors",
    "model/languages.safetensors",
    "model/corrections.json",
    HISTORY,
    CHECKPOINT,
    "resume.partial",
)
_SCORES = ("predictions.txt", "predictions.json", "confusions.json")


def of_evaluation(parts: Iterable[str]) -> set[Path]:
    return {Path(RECORD), Path(METRICS), *(Path(part, name) for part in parts for name in _SCORES)}


def of_training(parts: Iterable[str]) -> set[Path]:
    return of_evaluation(parts) | {Path(FINDINGS), *map(Path, _TRAINING)}


def of_backnormalization(pair_files: Iterable[str], reverse_models: Iterable[str]) -> set[Path]:
    homes = [Path(REVERSE, name) for name in reverse_models]
    shared = {*map(Path, pair_files), *(home / METRICS for home in homes)}
    trained = {home / name for home in homes for name in _TRAINING}
    return {Path(RECORD), Path(METRICS), Path(MANIFEST), *shared, *map(lock_of, shared), *trained}


def is_users_card(path: Path) -> bool:
    """Whether a model folder's README is not one that training wrote, or one that the user has claimed."""
    return path.exists() and not (path.is_file() and CARD_MARK.encode() in path.read_bytes())


def written(folder: Path) -> set[Path]:
    """The files that the run in this folder has written, going by its record, metrics and manifest."""
    record = _read(folder / RECORD)
    parts = _read(folder / METRICS).keys() & PARTS or PARTS
    names: set[Path] = set()
    if record.get("job") == "evaluate":
        names = of_evaluation(parts)
    elif record.get("job") == "synthetic":
        manifest = _read(folder / MANIFEST)
        begun = (
            home.name for home in folder.glob(f"{REVERSE}/*") if home.name == "all" or home.name.isdigit()
        )
        names = of_backnormalization(manifest.get("files", ()), manifest.get("reverse", begun))
    elif record.get("job") == "train":
        names = of_training(parts) | {Path(EXAMPLES)}
        backward = record.get("config", {}).get("backnormalize", {})
        if backward.get("passes") and not backward.get("folder"):
            names |= {Path(SYNTHETIC, name) for name in (Path(LOCK), *written(folder / SYNTHETIC))}
    cards = {name.with_name(CARD) for name in names if name.parent.name == "model"}
    names |= {card for card in cards if not is_users_card(folder / card)}
    return {name for name in names if (folder / name).is_file() and _is_inside(folder, name)}


def _is_inside(folder: Path, name: Path) -> bool:
    """What a link leads to may belong to another run."""
    return (folder / name).parent.resolve() == folder.resolve() / name.parent and not name.is_absolute()


def _read(path: Path) -> dict[str, Any]:
    """A file that is missing, damaged or not ours names nothing."""
    try:
        content = read_json(path)
    except FileNotFoundError, NotADirectoryError, RespellError:
        return {}
    return content if isinstance(content, dict) else {}
