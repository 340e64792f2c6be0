"""The model folder: JSON and safetensors, self-contained and movable."""

import zlib
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError, numpy
from safetensors.torch import load, save

from respell.errors import RespellError, require
from respell.normalization.answers.history import History
from respell.normalization.answers.sheets import of_words, said
from respell.normalization.corrections import Corrections
from respell.normalization.locations import CONFIG, model_folder, run_folder
from respell.normalization.migration import from_format_2
from respell.normalization.models import known_class, model_class
from respell.normalization.models.base import BaseModel
from respell.normalization.models.guards import Guards
from respell.normalization.models.profile import Profile
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranking.reranker import Reranker
from respell.text.files import atomic, digest, read_json, write_json
from respell.text.languages import LANGUAGES, Language, stored_languages
from respell.text.rules import Rules

FORMAT = 3
WEIGHTS, RERANKER = "weights.safetensors", "reranker.safetensors"
CORRECTIONS = "corrections.json"


def save_model(normalizer: Normalizer, folder: Path) -> None:
    """Write the folder. The config comes last and holds the other files' checksums."""
    model, reranker = normalizer.model, normalizer.reranker
    files = {WEIGHTS: save(model.stored_state())}
    if reranker:
        files[RERANKER] = reranker.to_bytes()
    if normalizer.languages:
        files[LANGUAGES] = numpy.save({str(n): each.weights for n, each in enumerate(normalizer.languages)})
    if normalizer.corrections:
        files[CORRECTIONS] = normalizer.corrections.to_bytes()
    for name, content in files.items():
        with atomic(folder / name) as temporary:
            temporary.write_bytes(content)
    config = {
        "format": FORMAT,
        "model": model.name,
        "settings": asdict(model.settings),
        "profile": asdict(model.profile),
        "vocabulary": model.vocabulary,
        "reranker": reranker and reranker.weights,
        "languages": [
            {name: getattr(each, name) for name in Language._fields[1:]} for each in normalizer.languages
        ],
        "crc32": {name: zlib.crc32(content) for name, content in files.items()},
    }
    write_json(folder / CONFIG, config)


def load_model(
    path: Path, rules: Rules | None = None, device: str = "cpu", trust_code: bool = False
) -> Normalizer:
    """Open a model folder, the run folder around one, a ready model or `hf:OWNER/NAME`."""
    normalizer = read_model(path, rules, device, trust_code)
    if (run := run_folder(path)) and History(run).path.is_file():
        normalizer.model.follow(of_words(said(run)))
    return normalizer


def read_model(
    path: Path, rules: Rules | None = None, device: str = "cpu", trust_code: bool = False
) -> Normalizer:
    """As it is stored, without the answers that wait in the sheets of its run."""
    folder = model_folder(path)
    config = read_json(folder / CONFIG)

    def content(name: str) -> bytes:
        require((folder / name).is_file(), f"{folder / name}: missing from the model")
        data = (folder / name).read_bytes()
        require(zlib.crc32(data) == config["crc32"][name], f"{folder / name}: damaged (wrong checksum)")
        return data

    try:
        require(
            config["format"] <= FORMAT,
            f"{folder}: the model has format {config['format']}, and this respell reads up to {FORMAT}; upgrade it",
        )
        stored = content(RERANKER) if config["reranker"] else None
        if config["format"] == 2:
            config = from_format_2(config, stored)
        kind = _class_of(folder, str(config["model"]), trust_code)
        profile = Profile(**config["profile"] | {"guards": Guards(**config["profile"]["guards"])})
        with torch.random.fork_rng(devices=[]):  # a new network draws its first weights
            model = kind(kind.Settings(**config["settings"]), profile, config["vocabulary"])
        model.load_stored(load(content(WEIGHTS)))
        reranker = None if stored is None else Reranker.from_bytes(stored, config["reranker"])
        languages = stored_languages(content(LANGUAGES), config["languages"]) if config["languages"] else []
        corrections = Corrections.from_bytes(content(CORRECTIONS)) if CORRECTIONS in config["crc32"] else None
    except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        cause = f"{type(error).__name__}: {str(error).splitlines()[0]}"
        raise RespellError(f"{folder / CONFIG}: damaged, or not a respell model ({cause})") from error
    model.loaded_as = _name_of(path, folder)
    try:
        model.to(device)
    except (RuntimeError, AssertionError) as error:
        raise RespellError(f"cannot use the device {device!r}: {str(error).splitlines()[0]}") from error
    return Normalizer(model.eval(), reranker, rules, languages=languages, corrections=corrections)


def _name_of(path: Path, folder: Path) -> str:
    """A name that can be published: no path, and a checksum of the config, which holds those of the other files."""
    given = path.resolve()
    name = "".join(filter(str.isprintable, given.parent.name if given.name == "model" else given.name))
    return f"{name} (checksum {digest(folder / CONFIG)[:12]})"


def _class_of(folder: Path, name: str, trust_code: bool) -> type[BaseModel]:
    if kind := known_class(name):
        return kind
    require(
        trust_code,
        f"{folder}: loading this model would import and run {name!r}, which is not part of respell; if you trust "
        "that code, add --trust-code (train, evaluate: trust_code=true; Python: trust_code=True)",
    )
    return model_class(name)
