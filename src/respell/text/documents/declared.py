"""Decide which of the languages that a document declares, as with `xml:lang`, are not the model's."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from respell.text.analyzer import Analyzer
from respell.text.documents.foreign import Line
from respell.text.documents.parts import Part
from respell.text.languages import primary_language

UNDETERMINED = ("", "und", "mul")
SAMPLE = 20_000
"""Characters by which a declared language is judged."""


class DeclaredLanguages:
    """One document's codes. Each is judged once, by the text that has it in the first batch where it turns up."""

    def __init__(self, analyzer: Analyzer, own: Collection[str]) -> None:
        self.analyzer = analyzer
        self.is_own = dict.fromkeys([*UNDETERMINED, *map(primary_language, own)], True)

    def judge(self, parts: Iterable[Part], main: str | None) -> None:
        """`main` is the code of the document as a whole. One that covers most text counts as such too."""
        samples: dict[str, list[str]] = defaultdict(list)
        total = 0
        for part in parts:
            total += len(part.text)
            for start, end, code in part.languages:
                samples[primary_language(code)].append(part.text[start:end])
        for code in samples.keys() - self.is_own.keys():
            text = " ".join(samples[code])
            is_main = code == primary_language(main or "") or 2 * len(text) > total
            self.is_own[code] = self.analyzer.reads(code, text[:SAMPLE], is_main)

    def line(self, part: Part) -> Line:
        if not part.languages:
            return Line(part.text)
        spans = [(start, end, primary_language(code)) for start, end, code in part.languages]
        foreign = [(start, end) for start, end, code in spans if not self.is_own[code]]
        return Line(part.text, foreign, any(code not in UNDETERMINED for *_, code in spans))
