"""Make synthetic pairs: reverse models respell standard text the way the sources would have."""

import logging
import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from respell.errors import require
from respell.normalization.cards import Card, write_card
from respell.normalization.data.held_out import HeldOut
from respell.normalization.data.named import Splits
from respell.normalization.data.splits import is_usable
from respell.normalization.normalizer import Normalizer
from respell.normalization.storage import load_model, save_model
from respell.normalization.training.drawn import drawn_lines
from respell.normalization.training.fit import fit
from respell.normalization.training.settings import Training
from respell.runs.folder import CHECKPOINT, METRICS, fingerprint, unclaimed
from respell.runs.lifecycle import Plan, open_run
from respell.runs.products import MANIFEST, REVERSE, of_backnormalization
from respell.runs.tracking import Tracker, read_history
from respell.text.files import read_json, write_json
from respell.text.folding import tidy
from respell.text.pairs import Pair, write_pairs

PART_CHARACTERS = 400_000
DRAWN_CHARACTERS = 2_500_000
log = logging.getLogger(__name__)


@dataclass
class Backnormalization:
    """See conf/backnormalize/sample.yaml."""

    passes: int
    temperature: float
    reverse: str
    spellings: str
    sentences: int | None
    characters: int | None
    with_targets: bool
    shard: int
    shards: int
    folder: str | None

    def __post_init__(self) -> None:
        require(self.passes >= 0, "backnormalize.passes must be at least 0")
        require(self.temperature >= 0, "backnormalize.temperature must be at least 0")
        require(self.reverse in ("tagged", "separate"), "backnormalize.reverse must be tagged or separate")
        require(self.spellings in ("one", "all"), "backnormalize.spellings must be one or all")
        require(self.sentences is None or self.sentences > 0, "backnormalize.sentences must be above 0")
        require(self.characters is None or self.characters > 0, "backnormalize.characters must be above 0")
        require(
            0 <= self.shard < self.shards, "backnormalize.shard must be from 0 to backnormalize.shards - 1"
        )


def backnormalize(
    settings: Backnormalization,
    training: Training,
    splits: Splits,
    folder: Path,
    overwrite: bool = False,
    store: Path | None = None,
    inputs: Sequence[Path] = (),
) -> dict[str, Any]:
    """Write this shard's files under `folder`, skipping those that exist. Returns figures about the work.

    Reverse models go into `store`, if given, where jobs with other text or other folders find them too.
    `inputs` are the files that were read, which are never replaced.
    """
    require(
        not overwrite or settings.shards == 1, "with overwrite=true, shards would delete each other's work"
    )
    text = _standard_text(settings, splits)
    parts = [
        (f"pass-{number + 1:03}/part-{index + 1:05}.tsv", lines)
        for number in range(settings.passes)
        for index, lines in enumerate(_parts(text, settings.characters, f"{training.seed} {number}"))
    ]
    files, mine = [name for name, _ in parts], dict(parts[settings.shard :: settings.shards])
    groups = _tag_groups(settings, splits)
    decisive = asdict(settings) | {"shard": 0, "shards": 1, "folder": None}
    identity = fingerprint(decisive, training.identity(), splits.train, splits.valid, text)
    plan = Plan("synthetic", decisive, identity, of_backnormalization(files, groups), inputs)
    if settings.folder:
        plan.remedy = "name another backnormalize.folder"
        plan.overwriting = "replace it with `respell backnormalize overwrite=true`"
    # Shards and sweeps share this folder: the first job checks it while the others wait.
    with open_run(folder, plan, overwrite, reuse=True) as work:
        if work.metrics is None:
            homes = _homes(settings, training, splits, work.folder, store)
            _train_missing(training, splits, homes)
            scores = {name: read_json(home / METRICS) for name, home in zip(groups, homes, strict=True)}
            learned = " ".join(sorted(_digests(splits.train)))
            write_json(work.folder / MANIFEST, {"files": files, "reverse": groups, "trained_on": learned})
            if overwrite:  # the old pairs stay until all new ones are there
                _write_missing(mine, settings, training, splits, work.folder, store)
            work.metrics = {"reverse": scores, "lines": len(text), "files": len(files)}
    _write_missing(mine, settings, training, splits, folder, store)
    log.info("%d files of synthetic pairs are in %s", len(mine), folder)
    return work.metrics


def _standard_text(settings: Backnormalization, splits: Splits) -> list[str]:
    text = splits.mono
    if splits.language:
        words = (line for line in text if " " not in line)
        text = [
            *(line for line in text if " " in line),
            *drawn_lines(splits.language, words, DRAWN_CHARACTERS),
        ]
    text = text[: settings.sentences]
    if settings.with_targets:
        targets = list(dict.fromkeys(tidy(pair.target) for pair in splits.train if is_usable(pair)))
        text = text + HeldOut(splits.valid + splits.test).filter(targets)
    require(
        text, "give data.mono=FILE, with text in the standard spelling that is no validation or test line"
    )
    return text


def _tag_groups(settings: Backnormalization, splits: Splits) -> dict[str, list[str]]:
    """The tags that each reverse model learns, by the model's name."""
    tags = sorted({pair.tag for pair in splits.train if is_usable(pair)})
    return {"all": tags} if settings.reverse == "tagged" else {str(n): [tag] for n, tag in enumerate(tags)}


def _homes(
    settings: Backnormalization, training: Training, splits: Splits, folder: Path, store: Path | None
) -> dict[Path, list[str]]:
    """The folder of each reverse model, with its tags."""
    return {
        store / f"reverse-{fingerprint(training.identity(), _reversed(splits, tags))}"
        if store
        else folder / REVERSE / name: tags
        for name, tags in _tag_groups(settings, splits).items()
    }


def _write_missing(
    parts: dict[str, list[str]],
    settings: Backnormalization,
    training: Training,
    splits: Splits,
    folder: Path,
    store: Path | None,
) -> None:
    missing = {folder / name: name for name in parts if not (folder / name).is_file()}
    if not missing:
        return
    homes = _homes(settings, training, splits, folder, store)
    _train_missing(training, splits, homes)  # the folder may have been begun with another store
    models = _reverse_models(homes, training.hardware.device())
    hidden = None if training.hardware.progress else True
    with closing(unclaimed(missing)) as free:
        for file in tqdm(free, "back-normalizing", len(missing), unit="file", disable=hidden):
            generator = random.Random(f"{training.seed} {missing[file]}")
            write_pairs(file, _respell(parts[missing[file]], models, settings, generator))


def synthetic_passes(paths: Sequence[Path]) -> list[list[Path]]:
    """The files of each pass, from folders that `backnormalize` wrote and from plain files of pairs."""
    sources = []
    for path in paths:
        passes: dict[str, list[Path]] = {}
        if path.is_dir():
            require((path / MANIFEST).is_file(), f"{path}: not a folder that `respell backnormalize` wrote")
            for name in read_json(path / MANIFEST)["files"]:
                passes.setdefault(name.partition("/")[0], []).append(path / name)
        sources.append(list(passes.values()) or [[path]])
        for file in (file for files in sources[-1] for file in files):
            require(
                file.is_file(), f"{file}: missing; run `respell backnormalize` again if it did not finish"
            )
    count = max(map(len, sources), default=0)
    return [[file for source in sources for file in source[number % len(source)]] for number in range(count)]


def require_unseen(paths: Sequence[Path], splits: Splits) -> None:
    """Refuse synthetic pairs whose reverse models learned from this job's validation or test pairs."""
    for folder in filter(Path.is_dir, paths):
        held = _digests(splits.valid + splits.test) - _digests(splits.train)
        leaked = held.intersection(read_json(folder / MANIFEST)["trained_on"].split())
        require(
            not leaked,
            f"{folder}: its reverse models learned from {len(leaked)} of this job's validation or test pairs; "
            "back-normalize with the same data settings as you train with",
        )


def _digests(pairs: Sequence[Pair]) -> set[str]:
    return {fingerprint(*texts)[:12] for texts in {(tidy(pair.source), tidy(pair.target)) for pair in pairs}}


def _parts(text: list[str], characters: int | None, seed: str) -> Iterator[list[str]]:
    """One pass's lines, file by file. Text beyond `characters` is sampled afresh for each pass."""
    lines = random.Random(seed).sample(text, len(text))
    part, size, total = [], 0, 0
    for line in lines:
        part.append(line)
        size, total = size + len(line), total + len(line)
        if characters and total >= characters:
            break
        if size >= PART_CHARACTERS:
            yield part
            part, size = [], 0
    if part:
        yield part


def _reversed(splits: Splits, tags: list[str]) -> list[Pair]:
    return [
        Pair(pair.target, pair.source, pair.tag)
        for pair in splits.train
        if pair.tag in tags and is_usable(pair)
    ]


def _train_missing(training: Training, splits: Splits, homes: dict[Path, list[str]]) -> None:
    with closing(unclaimed(home / METRICS for home in homes)) as results:
        for result in results:
            _train_reverse(training, splits, homes[result.parent], result.parent)


def _train_reverse(training: Training, splits: Splits, tags: list[str], folder: Path) -> None:
    """Train on the reversed training pairs alone; a twentieth of them chooses the best epoch."""
    pairs = _reversed(splits, tags)
    held = random.Random(training.seed).sample(pairs, min(max(len(pairs) // 20, 1), 500))
    kept = set(held) if len(set(pairs)) > 200 else set()
    log.info("training the reverse model for %s", ", ".join(filter(None, tags)) or "all pairs")
    folder.mkdir(parents=True, exist_ok=True)
    own = Splits([pair for pair in pairs if pair not in kept], held)
    # None of the text should stay as it is.
    recipe = replace(training.recipe, schedule=replace(training.recipe.schedule, identity=0.0))
    model = fit(replace(training, recipe=recipe), own, Tracker(folder), tagged=True)
    save_model(Normalizer(model), folder / "model")
    write_card(folder / "model", Normalizer(model), Card(data={"Training pairs": f"{len(own.train):,}"}))
    curve = [point["valid/cer"] for point in read_history(folder) if "valid/cer" in point]
    scores = {"tags": tags, "cer": min(curve, default=None)}
    write_json(folder / METRICS, scores)
    (folder / CHECKPOINT).unlink(missing_ok=True)


def _reverse_models(homes: dict[Path, list[str]], device: str) -> dict[str, Normalizer]:
    models: dict[str, Normalizer] = {}
    for home, tags in homes.items():
        models |= dict.fromkeys(tags, load_model(home, device=device))
    return models


def _respell(
    lines: list[str], models: dict[str, Normalizer], settings: Backnormalization, generator: random.Random
) -> Iterator[Pair]:
    for index, (tag, model) in enumerate(models.items()):
        own = lines if settings.spellings == "all" else lines[index :: len(models)]
        sources = model.normalize(own, tag, settings.temperature, generator.getrandbits(63))
        yield from (Pair(source, target, tag) for source, target in zip(sources, own, strict=True))
