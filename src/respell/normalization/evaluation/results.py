"""Score predictions beside the Copy baseline, and write down what a reader needs to judge them."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from respell.runs.tracking import Tracker
from respell.text.files import read_json, write_json, write_text
from respell.text.folding import lower, nfc
from respell.text.pairs import Pair
from respell.text.scores import RATES, bootstrap, confusions, count_errors, rates

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer

EXAMPLES = 200
CONFUSIONS = 100
PREDICTION_COLUMNS = ("source", "reference", "prediction", "tag")
CONFUSION_COLUMNS = ("predicted", "reference", "count", "example")


def seen_words(pairs: Sequence[Pair]) -> set[str] | None:
    return {word for pair in pairs for word in lower(nfc(pair.source)).split()} or None


def evaluate(
    folds: Sequence[Normalizer],
    part: str,
    pairs: Sequence[Pair],
    seen: Container[str] | None,
    tracker: Tracker,
) -> dict[str, Any]:
    """Run a model on one part of the data. Also measure how much it changes text that needs no change.

    Several normalizers take the lines in turn, for cross-validation.
    """

    def normalize(lines: list[str]) -> list[str]:
        for fold, normalizer in enumerate(folds):
            lines[fold :: len(folds)] = normalizer.normalize(lines[fold :: len(folds)])
        return lines

    references = [pair.target for pair in pairs]
    scores = report(part, pairs, normalize([pair.source for pair in pairs]), seen, tracker)
    changed = rates(count_errors(normalize(references.copy()), references).sum(0))["cer"]
    return scores | {"overcorrection": changed}


def report(
    part: str,
    pairs: Sequence[Pair],
    predictions: Sequence[str],
    seen: Container[str] | None,
    tracker: Tracker,
    has_sources: bool = True,
) -> dict[str, Any]:
    """Score predictions, jointly and by tag, and write them and their confusions into the folder `part`."""
    sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
    counts = count_errors(predictions, references, sources, seen)
    copied = count_errors(sources, references) if has_sources else np.zeros_like(counts)
    tags = np.array([pair.tag for pair in pairs])
    scores = _scores(counts, copied)
    scores["by_tag"] = {
        tag: _scores(counts[tags == tag], copied[tags == tag]) for tag in dict.fromkeys(tags.tolist()) if tag
    }
    rows = list(zip(sources, references, predictions, tags.tolist(), strict=True))
    common = confusions(predictions, references)[:CONFUSIONS]
    _write(tracker.folder / part, rows, common)
    wrong_first = sorted(rows[:: max(len(rows) // EXAMPLES, 1)], key=lambda row: row[1] == row[2])
    tracker.table(f"{part}/examples", PREDICTION_COLUMNS, wrong_first)
    tracker.table(f"{part}/confusions", CONFUSION_COLUMNS, common)
    return scores


def _scores(counts: np.ndarray, copied: np.ndarray) -> dict[str, Any]:
    copy = rates(copied.sum(0))
    bounds = np.percentile(bootstrap(counts[:, :4]), [2.5, 97.5], axis=0).T.round(3).tolist()
    return {
        **rates(counts.sum(0)),
        **{f"copy_{name}": copy[name] for name in RATES[:5]},
        "intervals": dict(zip(RATES, bounds, strict=False)),
        "lines": len(counts),
    }


def _write(folder: Path, rows: Sequence[Sequence[str]], common: Sequence[Sequence[Any]]) -> None:
    write_text(folder / "predictions.txt", "".join(" ".join(row[2].split("\n")) + "\n" for row in rows))
    write_json(folder / "predictions.json", [dict(zip(PREDICTION_COLUMNS, row, strict=True)) for row in rows])
    write_json(folder / "confusions.json", [dict(zip(CONFUSION_COLUMNS, row, strict=True)) for row in common])


def score_table(metrics: dict[str, Any]) -> str:
    """The main figures for a terminal."""
    columns = {"CER": "cer", "byte CER": "cer_bytes", "WER": "wer", "word acc.": "word_accuracy"}
    lines = [f"{'':<22}" + "".join(f"{title:>10}{'(copy)':>9}" for title in columns)]
    for part in ("valid", "test"):
        if part in metrics:
            for name, scores in [
                (part, metrics[part]),
                *((f"  {t}", s) for t, s in metrics[part]["by_tag"].items()),
            ]:
                cells = (_cell(scores[key], 10) + _cell(scores[f"copy_{key}"], 9) for key in columns.values())
                lines.append(f"{name:<22}" + "".join(cells))
    return "\n".join(lines)


def before_and_after(folder: Path, count: int) -> str:
    """The first lines of a scored part, for a terminal."""
    rows = read_json(folder / "predictions.json")[:count]
    return "".join(f"before: {row['source']}\nafter:  {row['prediction']}\n\n" for row in rows)


def _cell(value: float | None, width: int) -> str:
    return f"{'-' if value is None else f'{value:.2f}':>{width}}"
