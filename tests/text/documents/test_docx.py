import zipfile

import pytest

from respell.errors import RespellError
from respell.text.pairs import read_pairs

PAIRS = [("Er iſt bey vns", "Er ist bei uns"), ("vnd ſo", "und so")]


def paragraphs(text):
    return "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.split("\n"))


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraphs(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


@pytest.fixture
def docx(tmp_path):
    def save(body):
        with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
            archive.writestr("word/document.xml", f"<w:document><w:body>{body}</w:body></w:document>")
        return tmp_path / "a.docx"

    return save


@pytest.mark.parametrize(
    "body",
    [
        paragraphs("A title") + table(*PAIRS),
        table(("Chapter 1",), PAIRS[0], ("", ""), ("Chapter 2",), PAIRS[1]),
        table(("Modern", "Original"), *(pair[::-1] for pair in PAIRS)),
        "".join(table(("No.", "Original", "Modern"), ("1", *pair)) for pair in PAIRS),
        table(("Edited by", "N. N.", "1999")) + table(("old", "new"), *PAIRS),
        table(*(("", *pair) for pair in PAIRS)),
        table(("Er iſt be-\ny\nvns", "Er ist bei uns\n"), PAIRS[1]),
        f"<w:tbl><w:tr><w:tc>{table(*PAIRS)}<w:p/></w:tc></w:tr></w:tbl>",
    ],
    ids=["plain", "headings", "reversed", "continued", "title", "numbered", "wrapped", "nested"],
)
def test_a_table_is_read_as_pairs(docx, body):
    assert [pair[:2] for pair in read_pairs(docx(body))] == PAIRS


@pytest.mark.parametrize(
    ("body", "message"),
    [(paragraphs("vnd"), "no table.*respell align"), (table(*PAIRS) + table("abc"), "different widths")],
)
def test_what_is_no_table_of_pairs_is_refused(docx, body, message):
    with pytest.raises(RespellError, match=rf"a\.docx: .*{message}"):
        read_pairs(docx(body))
