"""The interface of a normalizer, for code that needs no torch."""

from collections.abc import Sequence
from typing import Protocol

from respell.text.analysis import Analysis, Spans
from respell.text.languages import Language


class Analyzer(Protocol):
    """What documents and the review page need of a normalizer. Lines may hold any text, line ends too."""

    @property
    def name(self) -> str: ...

    @property
    def only_languages(self) -> Sequence[Language]: ...

    def normalize(self, lines: Sequence[str], *, foreign: Sequence[Spans] = ()) -> list[str]: ...

    def analyze(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[Analysis]: ...

    def reads(self, code: str, sample: str, is_main: bool) -> bool: ...
