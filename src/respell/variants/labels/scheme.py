"""The labels that a pair of words can have."""

from typing import NamedTuple

from respell.errors import RespellError
from respell.text.tables import fold

WordPair = tuple[str, str]


class Meaning(NamedTuple):
    description: str
    variants: bool | None
    """Whether the two words belong in one cluster; None leaves that to the model."""
    trains: bool


LABELS = {
    "D": Meaning("diacritic difference only", True, True),
    "ORT": Meaning("orthographic difference", True, True),
    "MORF-ORT": Meaning("orthographic or morphological variant", True, True),
    "SEM": Meaning("related in meaning, but no variants", False, True),
    "UNC": Meaning("unclear", False, True),
    "UNREL": Meaning("unrelated words", False, True),
    "FR": Meaning("French, or another foreign language", False, False),
    "S": Meaning("same word", None, False),
    "SKIP": Meaning("passed over", None, False),
}
_SPELLINGS = {fold(label): label for label in LABELS} | {"unrelated": "UNREL"}


def ordered(first: str, second: str) -> WordPair:
    """The key of a pair, whichever word came first."""
    return (first, second) if first <= second else (second, first)


def parse_label(text: str, where: str = "") -> str:
    label = _SPELLINGS.get(fold(text))
    if label is None:
        raise RespellError(f"{where}unknown label {text!r}; use one of {', '.join(LABELS)}")
    return label
