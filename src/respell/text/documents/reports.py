"""What a run records beside its documents: words' alignment, a summary of changes, and what it passed over."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from respell.text.analysis import Analysis, Spans
from respell.text.documents.streams import Output
from respell.text.passed_over import PassedOver
from respell.text.spans import texts
from respell.text.summary import Summary


class Result(NamedTuple):
    """Of one part of a document."""

    line: int
    analysis: Analysis
    foreign: Spans


def alignment_of(analysis: Analysis) -> dict[str, Any]:
    """An analysis as plain data. Spans count Unicode code points, and leave out their end."""
    words = [
        dict(
            zip(("source", "target"), texts(analysis, word), strict=True),
            source_span=word.source_span,
            target_span=word.target_span,
            confidence=round(word.confidence, 6),
            alternatives=[{"text": text, "probability": float(f"{p:.4g}")} for text, p in word.alternatives],
        )
        for word in analysis.words
    ]
    return {"source": analysis.source, "target": analysis.target, "words": words}


@dataclass
class Reports:
    """Is told of one file after another."""

    alignment: Output | None = None
    summary: Summary | None = None
    passed_over: PassedOver = field(default_factory=PassedOver)

    @property
    def need_words(self) -> bool:
        return bool(self.alignment or self.summary)

    def add(self, file: str, results: Sequence[Result]) -> None:
        for line, analysis, foreign in results:
            for start, end in foreign:
                self.passed_over.add(analysis.source[start:end])
            if self.summary:
                self.summary.add(file, line, analysis)
        if self.alignment:
            records = ({"file": file, "line": each.line, **alignment_of(each.analysis)} for each in results)
            lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            self.alignment.write("".join(lines), errors="backslashreplace")

    def end_file(self, encoding: str) -> None:
        """The file is written whole, in this encoding."""
