"""Count the text that stayed for being in another language, and say what would normalize it."""

import zlib
from dataclasses import dataclass, field
from itertools import batched

from respell.text.ready_languages import fitting_models

PASSAGES, PASSAGE_WORDS = 60, 16


@dataclass
class PassedOver:
    words: int = 0
    passages: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        words = text.split()
        self.merge(PassedOver(len(words), list(map(" ".join, batched(words, PASSAGE_WORDS, strict=False)))))

    def merge(self, other: PassedOver) -> None:
        self.words += other.words
        self.passages += other.passages
        if len(self.passages) > 10 * PASSAGES:
            self.passages = self.sample()

    def sample(self) -> list[str]:
        """The passages with the lowest hashes: a fair draw from all the text, in whatever order it came."""
        hashed = {(zlib.crc32(each.encode(errors="replace")), each) for each in self.passages}
        return [passage for _, passage in sorted(hashed)[:PASSAGES]]

    def advice(self, used: str = "") -> str:
        """The model that was `used` may seem to fit a few words that are marked as foreign."""
        flags = [f"--model {name}" for name in fitting_models(self.sample()) if name != used]
        remedy = (
            f"{' and '.join(flags)} {'fits that text' if len(flags) == 1 else 'each fit part of that text'}"
            if flags
            else "no ready model fits that text, but `respell train data.corpus=PATH data.language=CODE` "
            "learns one without pairs"
        )
        count = f"{self.words:,} word{'s' * (self.words > 1)}"
        return (
            f"left {count} in other languages unchanged; {remedy} (see also --language and --all-languages)"
        )
