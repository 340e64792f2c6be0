"""Find the model that a user names: a folder, a ready model, or one on the Hugging Face Hub."""

import re
from difflib import get_close_matches
from pathlib import Path

from respell.bundled import BUNDLED, ready_models
from respell.errors import RespellError, require
from respell.runs.folder import RECORD
from respell.text.files import exists, read_json
from respell.text.ready_languages import models_of

CONFIG = "config.json"
HUB = "hf:"
_REPOSITORY = re.compile(rf"{HUB}([\w.-]+/[\w.-]+)(?:@(.+))?")


def is_name(path: Path) -> bool:
    """Whether this names a ready model or one on the hub. A model or a run of that name wins, but no other folder."""
    may_be = _ready(path) or str(path).startswith(HUB)
    return bool(may_be) and not any(exists(path / name) for name in (CONFIG, "model", RECORD))


def model_folder(path: Path) -> Path:
    """The folder with the model's files. Only a name that begins with `hf:` leads to the network."""
    if is_name(path):
        return _ready(path) or _download(path.as_posix())
    if not exists(path):
        raise RespellError(
            f"{path}: no model here: no such folder, and no ready model of that name; {other_names(path)}"
        )
    folder = path / "model" if exists(path / "model" / CONFIG) else path
    hidden = f"; this folder hides the ready model, which is in {_ready(path)}" if _ready(path) else ""
    require(exists(folder / CONFIG), f"{path}: no model here ({CONFIG} is missing){hidden}")
    return folder


def other_names(path: Path) -> str:
    """What to write in place of a name that is misspelt, or that is a language's code."""
    name, models = str(path).lower(), ready_models()
    meant = models_of(name) or get_close_matches(name, models, 1, 0.7)
    listed = f"the ready models are {', '.join(models)}"
    if meant:
        return f"{listed}; did you mean {meant[0]}?"
    return f"{listed}; for the Hugging Face Hub, write {HUB}OWNER/NAME"


def run_folder(path: Path) -> Path | None:
    """The folder around a model, given either of the two."""
    folder = path.resolve()
    if (folder / "model" / CONFIG).is_file():
        return folder
    return folder.parent if folder.name == "model" else None


def _ready(path: Path) -> Path | None:
    return (ready_models() | {"bundled": BUNDLED}).get(str(path))


def _download(name: str) -> Path:
    """Fetch the config and the files that it lists, all from one commit, into the hub's cache."""
    parts = _REPOSITORY.fullmatch(name)
    if not parts:
        raise RespellError(f"{name}: write {HUB}OWNER/NAME, or {HUB}OWNER/NAME@REVISION")
    path = _fetch(parts[1], CONFIG, parts[2])
    config = read_json(path)
    require(
        isinstance(config, dict) and isinstance(config.get("crc32"), dict),
        f"{name}: not a respell model; to fine-tune a seq2seq model, "
        f"train with model=pretrained model.network.checkpoint={parts[1]}",
    )
    for file in config["crc32"]:
        _fetch(parts[1], Path(file).name, path.parent.name)
    return path.parent


def _fetch(repository: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception as error:  # the hub and its HTTP client have errors of their own
        cause = str(error).strip().partition("\n")[0]
        raise RespellError(
            f"{HUB}{repository}: cannot download {file}; check the name and your connection, "
            f"and for a private model run `hf auth login` ({cause})"
        ) from error
