"""Normalize by the editor's rules, with no model."""

import re
from collections.abc import Sequence

from respell.text.analysis import Analysis, Spans, Word
from respell.text.rules import Rules

_WORD = re.compile(r"\S+")


class RulesAlone:
    """Stands in for a `Normalizer`, and changes only what the rules replace. It is what `--model none` runs."""

    name = "none (rules alone)"
    only_languages = ()

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def normalize(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[str]:
        """One string out for each string in."""
        return [self._analysis(line).target if self.rules.affects(line) else line for line in lines]

    def analyze(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[Analysis]:
        """As `normalize`, with each word's spans."""
        return list(map(self._analysis, lines))

    def reads(self, code: str, sample: str, is_main: bool) -> bool:
        """Rules hold in every language."""
        return True

    def _analysis(self, line: str) -> Analysis:
        words = (Word(word.span(), word.span(), 1.0) for word in _WORD.finditer(line))
        return self.rules.apply(Analysis(line, line, tuple(words)))
