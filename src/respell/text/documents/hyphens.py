"""Words broken at a line's end, in any format: tell one, read it whole, and put the break back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from respell.text.folding import APOSTROPHES, plain
from respell.text.spans import Span, word_around

SOFT_HYPHEN = "\xad"
HYPHENS = "-‐‑⸗⹀=¬„" + SOFT_HYPHEN
SUSPENDED = "- "
"""The joint of `pre- and postwar`."""

_ONLY_AT_LINE_ENDS = "¬„" + SOFT_HYPHEN
QUOTES = '"“”«»‹›'
_REPEATED_QUOTES = re.compile(rf"\s*(?:(?:[{QUOTES}„]|,,|''|[‘’'‚](?=\s))\s*)*")
_NO_PART_OF_WORDS = re.compile(r"[^\w'\n\u0300-\u036f-]+")
_ONE_HYPHEN = str.maketrans(dict.fromkeys(HYPHENS, "-"))
_JOINT = re.compile(r"-(?<=(\w)-)(\w)|-(?<=\w-) (\w+)")
_LONGEST_HALF = 60


class Break(NamedTuple):
    """Where a line ends in unwrapped text. What stands for the line end there is its joint."""

    start: int
    end: int
    hyphen: bool = True
    """Whether the file has a hyphen there."""


class Link(NamedTuple):
    """How a line leads on to a later one."""

    end: int
    """Where the running text ends in the first."""
    joint: str
    start: int
    """Where it goes on in the second."""
    hyphen: bool = True


def is_letter(character: str) -> bool:
    """Marks and private-use characters count, and the empty string does not."""
    return character.isalpha() or (
        bool(character) and unicodedata.category(character) in ("Mn", "Mc", "Me", "Co")
    )


def first_half(text: str) -> str:
    """The letters that a text ends in, with the apostrophes among them."""
    start = len(text)
    while start > max(len(text) - _LONGEST_HALF, 0) and _in_word(text[start - 1]):
        start -= 1
    return text[start:].lstrip(APOSTROPHES)


def second_half(text: str) -> str:
    """The letters that a text starts with."""
    head = text[:_LONGEST_HALF]
    return head[: next((at for at, character in enumerate(head) if not is_letter(character)), len(head))]


def whole_word(text: str, start: int, end: int) -> tuple[int, int]:
    """A stretch of a text, with the rest of each word that it begins or ends in."""
    if is_letter(text[start]) or text[start].isalnum():
        start -= len(first_half(text[max(start - _LONGEST_HALF, 0) : start]))
    if is_letter(text[end - 1]) or text[end - 1].isalnum():
        end += len(first_half(text[end : end + _LONGEST_HALF][::-1]))
    return start, end


def _in_word(character: str) -> bool:
    return is_letter(character) or character in APOSTROPHES


def find_hyphen(line: str) -> tuple[int, str] | None:
    """Where the letters before a line-end hyphen end, and the hyphen. A dash has a space or a dash before it."""
    body = line.rstrip().rstrip(QUOTES + " \t")
    if not body or body[-1] not in HYPHENS:
        return None
    stem = body[:-1].removesuffix(" ") if body[-1] in "¬⸗" else body[:-1]
    stem = stem.removesuffix(SOFT_HYPHEN)
    return (len(stem), body[-1]) if first_half(stem) else None


def _find_continuation(line: str, hyphen: str) -> int | None:
    """Where a word can go on in a line: after indentation, and a repeated quotation mark or hyphen."""
    edge = _REPEATED_QUOTES.match(line)
    start = edge.end() if edge else 0
    start += line.startswith(hyphen, start)
    return start if is_letter(line[start : start + 1]) else None


def lone_half(text: str) -> list[Span]:
    """The half of a word that a text ends in, if it does. A model would take it for a word."""
    body = text.rstrip()
    if not (body and body[-1] in HYPHENS and (hyphen := find_hyphen(body))):
        return []
    start = hyphen[0] - len(first_half(body[: hyphen[0]]))
    return [Span(start, len(body), body[start:])]


def _starts_anew(first: str, second: str) -> bool:
    return second[0].isupper() and not (first + second).isupper()


class Usage:
    """How a document has lately written its words within lines, which tells what a line end hides."""

    WINDOW = 100_000

    def __init__(self) -> None:
        self._unread: list[str] = []
        self._size = 0
        self._text = ""
        self._found: dict[str, int] = {}
        """How often each string that was searched for stands in that text."""
        self._words: Counter[str] = Counter()
        self._joints: set[tuple[str, str, str]] = set()
        """The letters around each hyphen, or the word after a suspended one."""

    def note(self, text: str) -> None:
        """Take in more of the document."""
        self._unread.append(text)
        self._size += len(text)
        if self._size > 2 * self.WINDOW:
            self._unread, self._size = ["".join(self._unread)[-self.WINDOW :]], self.WINDOW

    def _read(self) -> None:
        if self._unread:
            new = plain("".join(self._unread)).translate(_ONE_HYPHEN)
            new = _NO_PART_OF_WORDS.sub(" ", new).replace("\n", " \n ")
            if len(self._words) > self.WINDOW:
                self._words.clear()
                self._joints.clear()
            self._found.clear()
            self._words.update(new.split())
            self._joints.update(_JOINT.findall(self._text[-2:] + new))
            self._text = f"{self._text[-self.WINDOW :] or ' '}{new}"
            self._unread, self._size = [], 0

    def _count(self, word: str) -> int:
        """How often the word stood alone."""
        self._read()
        return self._words[plain(word)]

    def _search(self, letters: str) -> int:
        if letters not in self._found:
            self._found[letters] = self._text.count(letters)
        return self._found[letters]

    def link(self, line: str, following: str, adjacent: bool = True) -> Link | None:
        """How a word that is broken at the end of a line goes on; None if there is none, or it does not."""
        end, hyphen = find_hyphen(line) or (0, "")
        if not hyphen or (start := _find_continuation(following, hyphen)) is None:
            return None
        first, second = first_half(line[:end]), second_half(following[start:])
        # Speech that breaks off, `"I was go-"`, ends the same way as a line of a quotation.
        closed = line[line.rindex(hyphen) + 1 :][:1].strip()
        if closed and not following[:start].strip():
            return None
        if (closed or not adjacent) and _starts_anew(first, second):
            return None
        return Link(end, self._joint(first, hyphen, second), start)

    def is_one_word(self, first: str, second: str) -> bool | None:
        """Whether letters on both sides of a line end without a hyphen belong together, if the text tells."""
        if not (first and second) or _starts_anew(first, second):
            return False
        if self._count(first + second):
            return True
        return False if self._count(first) > 1 and self._count(second) > 1 else None

    def _joint(self, first: str, hyphen: str, second: str) -> str:
        """What stands between two halves within a line: nothing, a hyphen, or `SUSPENDED`."""
        written = "-" if hyphen in _ONLY_AT_LINE_ENDS else hyphen
        if _starts_anew(first, second):
            return written
        self._read()
        first, second = plain(first), plain(second)
        if ("", "", second) in self._joints and not self._count(first + second):
            return SUSPENDED
        if (first[-1], second[0], "") in self._joints:
            # The whole word decides, or else ever fewer letters around the break.
            for size in (_LONGEST_HALF, 4, 3, 2):
                left, right = f" {first}"[-size:], f"{second} "[:size]
                if lead := self._search(f"{left}-{right}") - self._search(left + right):
                    return written if lead > 0 else ""
        return ""


def restore_breaks(source: str, edits: list[str], breaks: Sequence[Break]) -> None:
    """Change what each character of unwrapped text became, so that the breaks can stand where they stood.

    Joints become nothing. Each half keeps a letter, and no hyphen is doubled. A word that has become too short
    for that stays as it was.
    """
    for number, at in enumerate(breaks):
        start = max(at.start - _LONGEST_HALF, breaks[number - 1].end if number else 0)
        end = min(at.end + _LONGEST_HALF, len(source))
        first, last = word_around(source[start:end], at.start - start, at.end - start)
        start, end = start + first, start + last
        if edits[start:end] != list(source[start:end]) and not _recut(source, edits, start, end, at):
            undo_word(source, edits, at.start, at.end)
    for at in breaks:
        edits[at.start : at.end] = [""] * (at.end - at.start)


def keep_spaces(source: str, edits: list[str], places: Iterable[int]) -> None:
    """Part the words again that were joined over these spaces, which stand for more than a space can."""
    lost = [Break(place, place + 1, False) for place in places if edits[place] != " "]
    restore_breaks(source, edits, lost)
    for at in lost:
        edits[at.start] = " "


def undo_word(source: str, edits: list[str], start: int, end: int) -> None:
    """Give the words that touch a stretch their old spelling."""
    start, end = word_around(source, start, end)
    start, end = max(start - 1, 0), end + 1  # with the spaces, which a join may have taken
    edits[start:end] = source[start:end]


def _recut(source: str, edits: list[str], start: int, end: int, at: Break) -> bool:
    """Move the fewest letters across a break. None moves where a hyphen can stand for a new space."""
    word, wanted = "".join(edits[start:end]), sum(map(len, edits[start : at.end]))
    parts_words = " " in source[at.start : at.end]
    places = [wanted] if parts_words else sorted(range(1, len(word)), key=lambda place: abs(place - wanted))
    gaps = (_gap(word, place, at.hyphen, parts_words or (at.hyphen and place == wanted)) for place in places)
    if not (gap := next(filter(None, gaps), None)):
        return False
    owners = [owner for owner in range(start, end) for _ in edits[owner]]
    edits[start:end] = [""] * (end - start)
    for place, (character, owner) in enumerate(zip(word, owners, strict=True)):
        if place < gap[0]:
            edits[min(owner, at.start - 1)] += character
        elif place >= gap[1]:
            edits[max(owner, at.end)] += character
    return True


def _gap(word: str, place: int, hyphen: bool, parts_words: bool) -> tuple[int, int] | None:
    """The stretch of a new spelling that a break at this place would stand for; None if it cannot be there."""
    replaced = HYPHENS + " " if parts_words else HYPHENS if hyphen else ""
    left, right = word[:place].rstrip(replaced), word[place:].lstrip(replaced)
    if not (left[-1:].strip() and right[:1].strip()) or unicodedata.category(right[0])[0] == "M":
        return None
    if hyphen and not (first_half(left) and is_letter(right[0])):
        return None
    return len(left), len(word) - len(right)
