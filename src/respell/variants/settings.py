"""The settings of a run. conf/variants/cluster.yaml holds their defaults and explains each."""

from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, get_type_hints

from respell.errors import RespellError, require
from respell.text.files import read_json, write_json

FORMAT = 1
"""The version of a run folder's layout."""
FILE = "settings.json"
SHEET_FORMATS = ("csv", "tsv", "xlsx")
STRATEGIES = ("uncertainty", "bands", "nearest", "likeliest")


def _require_choice(key: str, value: str, choices: tuple[str, ...]) -> None:
    require(value in choices, f"{key} must be one of {', '.join(choices)}, not {value!r}")


def _require_range(key: str, value: float, least: float, most: float = float("inf")) -> None:
    bounds = f"at least {least}" if most == float("inf") else f"between {least} and {most}"
    require(least <= value <= most, f"{key} must be {bounds}, not {value}")


@dataclass
class WordSettings:
    min_frequency: int
    lowercase: bool
    remarks: list[str]
    brackets: list[str]
    hyphens: str
    drop_languages: list[str]

    def __post_init__(self) -> None:
        _require_range("words.min_frequency", self.min_frequency, 1)
        require(
            all(len(pair) == 2 for pair in self.brackets),
            "each of words.brackets must be an opening and a closing character, such as '[]'",
        )


@dataclass
class EncoderSettings:
    name: str
    pooling: str
    batch_size: int
    dimension: int

    def __post_init__(self) -> None:
        _require_choice("encoder.pooling", self.pooling, ("first", "mean"))
        _require_range("encoder.batch_size", self.batch_size, 1)
        _require_range("encoder.dimension", self.dimension, 2)

    @property
    def pretrained(self) -> bool:
        return self.name != "characters"


@dataclass
class NeighbourSettings:
    by_vector: int
    by_edits: int
    exact_below: int
    search_again: bool

    def __post_init__(self) -> None:
        _require_range("neighbours.by_vector", self.by_vector, 1, 2000)
        _require_range("neighbours.by_edits", self.by_edits, 0, 500)


@dataclass
class ClassifierSettings:
    edits: bool
    penalties: list[float]
    folds: int
    platt: bool
    finetune: bool
    finetune_epochs: int
    finetune_rate: float | None

    def __post_init__(self) -> None:
        _require_range("classifier.folds", self.folds, 2)
        _require_range("classifier.finetune_epochs", self.finetune_epochs, 1)
        require(self.penalties and min(self.penalties) > 0, "classifier.penalties must be positive numbers")


@dataclass
class QuestionSettings:
    size: int
    plan: list[str]

    def __post_init__(self) -> None:
        _require_range("questions.size", self.size, 1)
        for strategy in self.plan or [""]:
            _require_choice("each of questions.plan", strategy, STRATEGIES)

    def strategy(self, answered: int) -> str:
        return self.plan[min(answered // self.size, len(self.plan) - 1)]

    def round_size(self, answered: int) -> int:
        """Rounds grow, because a few labels no longer move a model that has many."""
        return max(self.size, answered // 7)


@dataclass
class QueueSettings:
    cutoff: float
    all_pairs: bool

    def __post_init__(self) -> None:
        _require_range("queue.cutoff", self.cutoff, 0, 1)


@dataclass
class ClusterSettings:
    method: str
    threshold: float
    first_threshold: float
    labelled_only: bool

    def __post_init__(self) -> None:
        _require_choice("clusters.method", self.method, ("average", "closure"))
        _require_range("clusters.threshold", self.threshold, 0.01, 0.99)
        _require_range("clusters.first_threshold", self.first_threshold, 0.01, 0.99)


@dataclass
class Settings:
    corpus: list[str]
    wordlist: str | None
    column: str | None
    encoding: str
    seed: int
    device: str
    sheets: str
    words: WordSettings
    encoder: EncoderSettings
    neighbours: NeighbourSettings
    classifier: ClassifierSettings
    questions: QuestionSettings
    queue: QueueSettings
    clusters: ClusterSettings
    skip: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    language: str | None = None
    mono: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        require(
            bool(self.corpus) != bool(self.wordlist), "give either corpus=PATH or wordlist=FILE, and not both"
        )
        _require_choice("device", self.device, ("auto", "cpu", "cuda", "mps"))
        _require_choice("sheets", self.sheets, SHEET_FORMATS)
        _require_range("seed", self.seed, 0)

    def save(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": FORMAT, "settings": asdict(self)})

    @classmethod
    def load(cls, folder: Path) -> Settings:
        path = folder / FILE
        require(path.is_file(), f"{folder} is not a run folder of `respell cluster`: it has no {FILE}")
        stored = read_json(path)
        try:
            require(stored["format"] <= FORMAT, f"{folder} was written by a newer respell; please upgrade")
            values: dict[str, Any] = stored["settings"]
            kinds: dict[str, Any] = {
                key: kind for key, kind in get_type_hints(cls).items() if is_dataclass(kind)
            }
            return cls(**values | {key: kind(**values[key]) for key, kind in kinds.items()})
        except (KeyError, TypeError) as error:
            raise RespellError(f"{path}: damaged settings ({error})") from error
