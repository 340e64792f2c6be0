"""A table of the report, as it is shown and as it is stored."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from respell.reports.settings import spelled

NOT_RUN = "not run"


@dataclass
class Table:
    """A cell holds text, a number, `NOT_RUN`, or NaN for what does not apply."""

    name: str
    title: str
    note: str
    frame: pd.DataFrame
    settings: Collection[str] = ()
    """The columns that hold no scores, and so are not rounded like them."""
    decimals: int = 2

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def stored(self) -> list[list[Any]]:
        """The rows as plain values, with None for NaN."""
        exact = [column in self.settings for column in self.columns]
        return [
            [
                None
                if pd.isna(value)
                else round(value, 4)
                if isinstance(value, float) and not kept
                else value
                for value, kept in zip(row, exact, strict=True)
            ]
            for row in self.frame.to_dict("tight")["data"]
        ]

    def typed(self) -> list[list[Any]]:
        """The rows for W&B, where a column holds either numbers or text."""
        numeric = self.numeric()
        return [
            [
                None if value in (None, NOT_RUN) else value if number else str(value)
                for value, number in zip(row, numeric, strict=True)
            ]
            for row in self.stored()
        ]

    def shown(self) -> list[list[str]]:
        return [list(map(self._shown, self.columns, row, strict=False)) for row in self.stored()]

    def numeric(self) -> list[bool]:
        return (~self.frame.map(lambda value: isinstance(value, str) and value != NOT_RUN).any()).tolist()

    def markdown(self) -> str:
        align = ["---:" if number else "---" for number in self.numeric()]
        header, *rows = (list(map(_escaped, row)) for row in (self.columns, *self.shown()))
        lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, align, *rows))
        return f"## {self.title}\n\n{_escaped(self.note)}\n\n{lines}"

    def _shown(self, column: str, value: Any) -> str:
        if isinstance(value, float) and column not in self.settings:
            return f"{value:.{self.decimals}f}"
        return "" if value is None else spelled(value)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]>|&~$]|<(?! )|\b_|_\b)", r"\\\1", " ".join(text.split()))
