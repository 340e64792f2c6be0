"""The two jobs of `respell evaluate`. Each checks its input first, and returns the work left to do."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from respell.errors import require
from respell.normalization.data.splits import DataSettings, hold_out, joined, read_parts, read_splits
from respell.normalization.evaluation.results import evaluate, report, seen_words
from respell.runs.tracking import Tracker
from respell.text.checks import warn
from respell.text.files import read_lines
from respell.text.pairs import Pair, read_aligned, read_pairs

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer

Scoring = Callable[[Tracker], dict[str, Any]]


def warn_if_learned(normalizer: Normalizer, parts: dict[str, list[Pair]], data: DataSettings) -> None:
    """Only a reranker keeps a trace of its lines."""
    learned = (
        name
        for name, pairs in parts.items()
        if normalizer.reranker and normalizer.reranker.has_learned(pairs)
    )
    warn(
        [
            f"{data.origin(name)}: the model has learned most of these lines, so their scores flatter it"
            for name in learned
        ]
    )


def open_model(checkpoint: str, device: str, trust_code: bool) -> Normalizer:
    # These load torch, which takes longer than scoring a file does.
    from respell.normalization.models.precision import device_for
    from respell.normalization.storage import load_model

    require(device in ("auto", "cpu", "cuda"), "device must be auto, cpu or cuda")
    return load_model(Path(checkpoint), device=device_for(device), trust_code=trust_code)


def score_model(normalizer: Normalizer, data: DataSettings) -> Scoring:
    """Run a model on the validation and test parts."""
    splits = read_splits(data)
    warn(splits.findings)
    if splits.train and not (splits.valid or splits.test):
        splits.train, splits.valid = hold_out(splits.train, data)
        require(
            not (normalizer.reranker and normalizer.reranker.has_learned(splits.valid)),
            f"the model has learned all of {data.origin('train')}, the held-out part too: give data.test=FILE",
        )
    parts = {name: pairs for name, pairs in (("valid", splits.valid), ("test", splits.test)) if pairs}
    require(parts, "nothing to score on: give data.test=FILE, or a named set such as data=ligurian")
    warn_if_learned(normalizer, parts, data)
    seen = seen_words(splits.train)
    return lambda tracker: {
        name: evaluate([normalizer], name, pairs, seen, tracker) for name, pairs in parts.items()
    }


def score_files(predictions: str, references: str | None, sources: str | None, data: DataSettings) -> Scoring:
    """Score a file of predictions against a file of lines or of pairs, or else against the data's test part."""
    splits = read_parts(data)
    lines, pairs, has_sources = read_lines(Path(predictions), data.encoding), splits.test, True
    if references and sources:
        pairs = read_aligned(Path(sources), Path(references), encoding=data.encoding)
    elif references:
        table = Path(references).suffix.lower() in (".csv", ".xlsx")
        targets = [] if table else read_lines(Path(references), data.encoding)
        has_sources = table or (
            any("\t" in line for line in targets) and not any("\t" in line for line in lines)
        )
        pairs = (
            read_pairs(Path(references), data.encoding)
            if has_sources
            else [Pair("", line) for line in targets]
        )
    if data.running and len(lines) != len(pairs):
        pairs = joined(pairs)
    name = references or data.origin("test")
    require(any(pair.target.strip() for pair in pairs), f"{name}: no references; give references=FILE")
    require(len(lines) == len(pairs), f"{predictions} has {len(lines)} lines but {name} has {len(pairs)}")
    pairs, lines = (
        [pair._replace(target=pair.target.strip()) for pair in pairs],
        [line.strip() for line in lines],
    )
    empty = [number for number, pair in enumerate(pairs, 1) if lines[number - 1] and not pair.target]
    warn(
        [f"{name}: reference {number} is empty, so all of its prediction counts as wrong" for number in empty]
    )
    seen = seen_words(splits.train) if has_sources else None
    return lambda tracker: {"test": report("test", pairs, lines, seen, tracker, has_sources)}
