"""A run's predictions, line by line."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from respell.runs.collection import Run
from respell.text.files import read_json
from respell.text.folding import nfc
from respell.text.scores import RATES, count_errors

Line = dict[str, str]
"""`source`, `reference`, `prediction` and `tag`."""


def read_part(run: Run, part: str, name: str = "predictions") -> list[dict[str, Any]]:
    """The predictions or the confusions; none if the file was not kept."""
    path = run.folder / part / f"{name}.json"
    return read_json(path) if path.is_file() else []


def line_errors(lines: Sequence[Line], metric: str, column: str = "prediction") -> np.ndarray:
    """[lines, 2]: each line's errors and its reference's length."""
    counts = count_errors([line[column] for line in lines], [line["reference"] for line in lines])
    return counts[:, RATES.index(metric)]


def rate(errors: np.ndarray) -> float:
    return 100 * int(errors[:, 0].sum()) / max(int(errors[:, 1].sum()), 1)


def differences(prediction: str, reference: str) -> list[tuple[str, str, str]]:
    """Stretches `(shared, wrong, missing)`: shared and wrong spell the prediction, shared and missing the reference."""
    got, wanted = nfc(prediction), nfc(reference)
    return [
        (got[start:end], "", "") if kind == "equal" else ("", got[start:end], wanted[first:last])
        for kind, start, end, first, last in Levenshtein.opcodes(got, wanted).as_list()
    ]
