"""The columns of the sheets of questions, and what a person has written in them."""

import re
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.normalization.answers.forms import parse_answer
from respell.normalization.channel.corpus import is_word
from respell.runs.cells import VERSION, Cell, version_of
from respell.text.folding import lower, plain, tidy
from respell.text.tables import Column, fold, read_whole_table

QUESTIONS, SAMPLE = "questions", "sample"
PICKS = ("candidate 1", "candidate 2", "candidate 3")
LINES = ("line", "line 2", "line 3")
HEADERS = {
    QUESTIONS: ("word", "answer", *PICKS, "frequency", *LINES),
    SAMPLE: ("word", "answer", *PICKS, LINES[0], "sample id"),
}
TOKEN_ID = re.compile(r"t[0-9a-f]+-[0-9]+")
_COLUMNS = (
    Column("word", ("token", "original")),
    Column("answer", ("modern", "modern form", "normalized")),
    *(Column(name, required=False) for name in ("sample id", VERSION, *PICKS)),
)


class Sheet(NamedTuple):
    cells: dict[str, Cell]
    problems: list[str]
    """One for each row that could not be read."""
    notes: dict[str, dict[str, str]]
    """For each key, its cells in the columns that a person has added."""
    words: dict[str, str]
    """For each key."""


def read_sheet(path: Path, encoding: str, headerless: bool) -> Sheet:
    table = read_whole_table(path, _COLUMNS, encoding, headerless=headerless)
    ours = {fold(title) for title in HEADERS.get(path.stem, ())}
    titles = [title or f"note {at + 1}" for at, title in enumerate(table.other_names)]
    sheet, lines = Sheet({}, [], {}, {}), dict[str, int]()
    for (line, (word, typed, token, version, *picks)), others in zip(table.rows, table.others, strict=True):
        key = token if TOKEN_ID.fullmatch(token) else plain(tidy(word))
        notes = {
            title: text
            for title, text in zip(titles, others, strict=True)
            if text and fold(title) not in ours
        }
        sheet.notes.setdefault(key, {}).update(notes)
        sheet.words[key] = word
        try:
            require(
                key == token or path.stem != SAMPLE or headerless or not typed,
                "its sample id is missing or changed; restore it, or delete the row",
            )
            answer = _answer(tidy(word), typed, picks)
            earlier = sheet.cells.get(key, Cell(0, "")).label
            require(
                not (answer and earlier) or answer == earlier,
                f"{word} is {answer} here, but {earlier} on line {lines.get(key)}; keep one",
            )
        except RespellError as error:
            sheet.problems.append(f"{path}, line {line}: {error}")
            continue
        if not earlier:
            sheet.cells[key], lines[key] = Cell(version_of(version), answer), line
    return sheet


def _answer(word: str, typed: str, picks: list[str]) -> str:
    """A number picks a candidate of the same row, and 0 the word itself."""
    require(is_word(word) or not typed, f"{word!r} is not one word; give each word a row of its own")
    if not typed.isdecimal():
        return parse_answer(word, typed)
    picked = {str(number): form for number, form in enumerate([lower(word), *picks])}.get(typed)
    require(picked, f"there is no candidate {typed}; type the modern form, or 0 if the word stays as it is")
    return parse_answer(word, picked or "")
