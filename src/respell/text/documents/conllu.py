"""CoNLL-U and CoNLL-U Plus. A token's normal form stands in MISC, and its FORM stays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.documents.parts import Options, Parts, Source, split_end
from respell.text.documents.tokens import JOINED, Token, TokenLine, sentences

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
NORMAL_FORMS = ("Norm", "ModernForm")
"""The attributes of MISC that hold a normal form. The first is the one that is written."""
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_ESCAPES = {"\\": "\\\\", "|": "\\p"}
_UNESCAPES = {"\\\\": "\\", "\\p": "|", "\\s": " "}


class _Row(NamedTuple):
    number: int
    cells: dict[str, str]
    end: str
    surface: bool
    """False for a word inside a multiword token."""

    @property
    def notes(self) -> dict[str, str]:
        return dict(note.partition("=")[::2] for note in self.cells["MISC"].strip().split("|"))

    @property
    def gap(self) -> str:
        return "" if self.notes.get("SpaceAfter") == "No" else " "

    @property
    def normal_form(self) -> str | None:
        value = next(filter(None, map(self.notes.get, NORMAL_FORMS)), None)
        return value and re.sub(r"\\[\\ps]", lambda escape: _UNESCAPES[escape[0]], value)

    def write(self, note: str = "") -> str:
        misc = self.cells["MISC"]
        if note:
            misc = note if misc.strip() in ("_", "") else f"{misc.rstrip()}|{note}"
        return "\t".join({**self.cells, "MISC": misc}.values()) + self.end


def _rows(name: str, lines: Iterable[str]) -> Iterator[_Row | str]:
    """Tokens and words as rows, and other lines as text. A file that has no MISC column gets one."""
    columns: Sequence[str] = COLUMNS
    covered = 0  # the last word of the latest multiword token
    for number, line in enumerate(lines, 1):
        body, end = split_end(line)
        if declared := _DECLARATION.match(body):
            columns = declared[1].upper().split()
            usable = "FORM" in columns and len(set(columns)) == len(columns)
            require(usable, f"{name}, line {number}: global.columns must name FORM, and no column twice")
            yield line if "MISC" in columns else f"{body.rstrip()} MISC{end}"
            continue
        is_hash_sign = columns[0] != "ID" and body.partition("\t")[0] == "#"
        if not body.strip() or (body.startswith("#") and not is_hash_sign):
            covered = 0
            yield line
            continue
        cells = dict(zip(columns, body.split("\t"), strict=False))
        index = _ID.fullmatch(cells.get("ID", "1"))
        if not index or body.count("\t") + 1 != len(columns):
            needed = "ten cells with tabs, an ID first"
            if columns is not COLUMNS:
                needed = f"the cells {' '.join(columns)} with tabs, as global.columns says"
            raise RespellError(f"{name}, line {number}: CoNLL-U needs {needed}")
        cells.setdefault("MISC", "_")
        row = _Row(number, cells, end, int(index[1]) > covered)
        if index[2] == "." or not cells["FORM"].strip():
            yield row.write()
            continue
        covered = int(index[3] or 0) if row.surface else covered
        yield row


def read_conllu(source: Source, options: Options) -> Parts:
    """A form that changes gets `Norm=` in MISC, unless it has one. Multiword tokens get it as a whole."""
    key = options.into or NORMAL_FORMS[0]
    require(re.fullmatch(r"[^\s|=]+", key), f"{key!r} cannot name an attribute in MISC")

    def write(row: _Row, token: Token, result: str) -> str:
        if result == token.text or token.fixed:
            return row.write()
        return row.write(f"{key}={result.translate(str.maketrans(_ESCAPES))}")

    def parse(row: _Row | str) -> TokenLine | str:
        if isinstance(row, str):
            return row
        if not row.surface:
            return row.write()
        token = Token(row.cells["FORM"], row.gap, key in row.notes)
        if options.to and (given := row.normal_form):
            if given == JOINED != token.text:
                return row.write()
            token = Token(given, row.gap, True)
        return TokenLine(token, partial(write, row, token))

    mark, lines = source.lines()
    yield mark
    yield from sentences(map(parse, _rows(source.name, lines)))


def read_conllu_pairs(path: Path, encoding: str = "utf-8") -> list[tuple[int, str, str]]:
    """The line, text and normalized text of each sentence. A token without a normal form is its own."""
    pairs, annotated = [], False
    with path.open("rb") as stream:
        _, lines = Source(stream, str(path), encoding).lines()
        for _, block in groupby(_rows(str(path), lines), lambda row: isinstance(row, str) and row.isspace()):
            if rows := [row for row in block if isinstance(row, _Row)]:
                annotated = annotated or any(row.normal_form for row in rows)
                pairs.append((rows[0].number, *_sentence_pair(rows)))
    require(annotated, f"{path}: no token has Norm= or ModernForm= in MISC to learn from")
    return pairs


def _sentence_pair(rows: Sequence[_Row]) -> tuple[str, str]:
    starts = [at for at, row in enumerate(rows) if row.surface]
    source: list[str] = []
    target: list[str] = []
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        token = rows[start]
        form = token.cells["FORM"]
        normal = token.normal_form or _from_words(form, rows[start + 1 : end])
        source += [form, token.gap]
        if normal == JOINED != form and target:
            target[-1] = token.gap
        else:
            target += [normal, token.gap]
    return "".join(source[:-1]), "".join(target[:-1])


def _from_words(form: str, words: Sequence[_Row]) -> str:
    """The normal form of a token from those of its words, which stay together if they spell the token."""
    forms = [word.cells["FORM"] for word in words]
    normal = [word.normal_form or word.cells["FORM"] for word in words]
    if normal == forms:
        return form
    return ("" if "".join(forms) == form else " ").join(normal)
