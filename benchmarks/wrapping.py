"""How many words change when a text is wrapped with hyphens before it is normalized.

python benchmarks/wrapping.py MODEL FreEMnorm/split/test/*.tsv
"""

import argparse
import io
import random
import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import respell
from respell.text.documents.parts import Options
from respell.text.documents.rewrite import Job, normalize_documents

HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_]{2})(?=[^\W\d_]{2})")


def wrap(text: str, width: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Full lines, each with what its end stands for: a space, a real hyphen, or nothing."""
    while len(text) > width:
        space = text.rfind(" ", 0, width + 1)
        real = [match.end() for match in HYPHEN.finditer(text, space + 1, width + 1)]
        inner = [match.start() for match in BETWEEN_LETTERS.finditer(text, space + 1, width + 1)]
        if real:
            yield text[: real[-1]], "-"
            text = text[real[-1] :]
        elif inner:
            cut = rng.choice(inner[-2:])
            yield text[:cut] + "-", ""
            text = text[cut:]
        elif space > 0:
            yield text[:space], " "
            text = text[space + 1 :]
        else:
            break
    yield text, "\n"


def _elements(frame: str, line: str, end: str = "") -> Callable[[list[tuple[str, str]]], str]:
    return lambda lines: frame.format(
        "".join(line.format(escape(text)) + end * (joint == "\n") for text, joint in lines)
    )


FORMATS = {
    "text": (lambda lines: "".join(text + "\n" for text, _ in lines), r"(.*)\n"),
    "TEI": (_elements("<TEI><p>{}</p></TEI>", "\n<lb/>{}", "</p><p>"), r"<lb/>([^<\n]*)"),
    "PAGE": (
        _elements(
            "<PcGts><Page><TextRegion>{}</TextRegion></Page></PcGts>",
            "<TextLine><TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine>",
        ),
        r"<Unicode>([^<]*)",
    ),
    "ALTO": (
        _elements(
            "<alto><Page><TextBlock>{}</TextBlock></Page></alto>",
            '<TextLine><String CONTENT="{}"/></TextLine>',
        ),
        r'CONTENT="([^"]*)',
    ),
}


def words(text: str) -> list[str]:
    """Hyphens do not count: one at a line's end does not show whether it is real."""
    return text.replace("-", "").split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("files", nargs="+", type=Path, help="the text is their first column")
    parser.add_argument("--width", type=int, default=60)
    parser.add_argument("--join", type=int, default=1, help="lines that make a paragraph")
    parser.add_argument("--formats", nargs="+", default=list(FORMATS), choices=list(FORMATS))
    arguments = parser.parse_args()
    rows = (row for file in arguments.files for row in file.read_text("utf-8").splitlines())
    units = [" ".join(row.split("\t")[0].split()) for row in rows if row.strip()]
    units = [" ".join(units[at : at + arguments.join]) for at in range(0, len(units), arguments.join)]
    normalizer, rng = respell.load(arguments.model), random.Random(0)
    expected = words(" ".join(normalizer.normalize(units)))
    lines = [line for unit in units for line in wrap(unit, arguments.width, rng)]
    print(f"{len(expected):,} words, {sum(joint in ('', '-') for _, joint in lines):,} of them broken")
    for name in arguments.formats:
        write, pattern = FORMATS[name]
        result, options = io.BytesIO(), Options("text" if name == "text" else "xml")
        normalize_documents(normalizer, [Job(io.BytesIO(write(lines).encode()), result)], options)
        found = zip(re.findall(pattern, result.getvalue().decode()), lines, strict=True)
        text = "".join(unescape(line) + joint for line, (_, joint) in found)
        changed = Levenshtein.distance(expected, words(text))
        print(f"{name}: {changed} words differ, {1000 * changed / len(expected):.2f} in a thousand")


if __name__ == "__main__":
    main()
