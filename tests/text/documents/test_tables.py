import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.files import read_lines
from respell.text.pairs import Pair, read_pairs, write_pairs
from respell.text.tables import WORD_LIST, Row, read_table, read_whole_table, write_table

TEXT = st.lists(
    st.sampled_from([*" ,;\t\r\n\"'#=-\ufeff1", "source", "target", "sep=;"]) | st.text(max_size=3),
    max_size=5,
).map("".join)
WORDS = [
    "nan",
    "null",
    "NA",
    "true",
    '"',
    "'t",
    "=1+1",
    "-er",
    "+",
    "@x",
    "'-x",
    "a,b",
    "_x0041_",
    "#N/A",
    "007",
]
PAIRS = [("Vnd, so", "Und, so"), ("nan", "NA"), ('"', '"'), ('"Ey;" er', '"Ei;" er'), ("-er", "'-er")]


def saved(rows, separator=",", **options):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **options).writerows(rows)
    return file.getvalue()


def written(folder, text, name="table.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "top",
    [
        [],
        [("source", "target")],
        [("My edition", ""), ("", "")],
        [("Pairs, 1650",), (), (" Original", "NORM ")],
    ],
)
def test_pairs_as_spreadsheets_save_them(tmp_path, separator, quoting, top):
    text = "\ufeff" + saved([*top, *PAIRS[:2], ("", ""), *PAIRS[2:], ()], separator, quoting=quoting)
    pairs = read_pairs(written(tmp_path, text, "pairs.txt"))
    assert [pair[:2] for pair in pairs] == PAIRS
    assert [pair.line - len(top) for pair in pairs] == [1, 2, 4, 5, 6]


@pytest.mark.parametrize(
    "rows",
    [
        PAIRS,
        [('"', '"'), ("a", "b")],
        [('"Ey', "Ei"), ('er"', "er")],
        [('"Ey"', '"Ei"'), ("er", "er")],
        [('"Ey, du"', '"Ei, du"'), ("er, so", "er, so")],
        [("a, b; c ", " a, b; c")],
    ],
)
def test_plain_tsv_is_read_verbatim(tmp_path, rows):
    path = written(tmp_path, "".join(f"{source}\t{target}\n" for source, target in rows))
    assert [pair[:2] for pair in read_pairs(path)] == rows


@given(st.lists(st.builds(Pair, TEXT, TEXT, st.just("") | TEXT), max_size=6))
def test_pairs_round_trip(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "pairs.tsv"
    write_pairs(path, pairs)
    assert [pair[:3] for pair in read_pairs(path)] == [pair[:3] for pair in pairs]


def test_ordinary_pairs_are_written_plainly(tmp_path):
    write_pairs(tmp_path / "pairs.tsv", [Pair('"a", b', "c"), Pair("d", "e", "tag")])
    assert (tmp_path / "pairs.tsv").read_text() == '"a", b\tc\nd\te\ttag\n'


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(words=st.lists(TEXT.map(lambda text: text.replace("\t", "").strip()).filter(bool), max_size=3))
def test_exported_words_come_back(tmp_path_factory, suffix, words):
    path = tmp_path_factory.getbasetemp() / f"words{suffix}"
    write_table(path, ["token", "frequency"], [(word, 3) for word in words])
    assert [row.cells for row in read_table(path, WORD_LIST)] == [(word, "3", "") for word in words]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_exported_words_are_no_formulas(tmp_path, suffix):
    path = tmp_path / f"words{suffix}"
    write_table(path, ["token", "frequency"], [(word, -3) for word in WORDS])
    assert [row.cells[:2] for row in read_table(path, WORD_LIST)] == [(word, "-3") for word in WORDS]
    if suffix == ".xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}
    else:
        assert not [line for line in read_lines(path) if line.lstrip('"').startswith(tuple("=+-@"))]


def test_columns_are_found_by_name(tmp_path):
    path = written(tmp_path, "sep=;\nnotes;Count; WORD\nx; 3; vnd\n")
    assert read_table(path, WORD_LIST) == [Row(3, ("vnd", "3", ""))]


@pytest.mark.parametrize("text", ["word\t3\nvnd\t2\n", "vnd\nword\n", "a,b\nvnd\nword\n"])
def test_a_word_is_not_taken_for_a_header(tmp_path, text):
    assert len(read_table(written(tmp_path, text), WORD_LIST)) == text.count("\n")


def test_a_workbook_s_columns_fit_their_text(tmp_path):
    write_table(tmp_path / "a.xlsx", ["n", "word", "example"], [(1, "w" * 20, "e" * 300), (2,)])
    widths = openpyxl.load_workbook(tmp_path / "a.xlsx").active.column_dimensions
    assert [widths[letter].width for letter in "ABC"] == [10, 22, 70]


def test_a_workbook_as_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Words"], [], [None, "Word", "Freq"], [None, True, 2.0], [], [None, "nan"]):
        sheet.append(row)
    book.save(tmp_path / "words.xlsx")
    assert read_table(tmp_path / "words.xlsx", WORD_LIST) == [
        Row(4, ("true", "2", "")),
        Row(6, ("nan", "", "")),
    ]
    sheet.append([None, "#NAME?", 1])
    book.save(tmp_path / "words.xlsx")
    with pytest.raises(RespellError, match="line 7: a cell holds the error #NAME"):
        read_table(tmp_path / "words.xlsx", WORD_LIST)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\nc d\ne\tf\n", "line 2: too few cells"),
        ("a\tb\nc\td\te\tf\n", "line 2: 4 cells"),
        ("a,b;c\nd,e;f\n", "both commas and semicolons"),
        ("source,target\na,b\nc,d,e\n", "line 3: 3 cells"),
        ("source,Source,target\na,b,c\n", "more than two columns could hold"),
        ("".join(f"{n}\tvnd\tund\n" for n in range(9)), "columns 2 and 3 look like the pairs"),
        ("PK\x03\x04 and no more", "office document or a zip archive"),
    ],
)
def test_unclear_tables_name_the_cause(tmp_path, text, message):
    with pytest.raises(RespellError, match=message):
        read_pairs(written(tmp_path, text))


def test_other_encodings_must_be_named(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_bytes("é\tè\n".encode("cp1252"))
    with pytest.raises(RespellError, match=r"pairs\.tsv: not utf-8 text.*encoding=utf-16.*encoding=cp1252"):
        read_pairs(path)
    with pytest.raises(RespellError, match="unknown encoding"):
        read_pairs(path, "ansi-ish")
    assert read_pairs(path, "cp1252") == [Pair("é", "è", line=1)]


def test_real_tokens_with_lone_quotation_marks(real_data):
    path = real_data / "histnorm/datasets/historical/icelandic/icelandic-icepahc.train.txt"
    assert ["\t".join(pair[:2]) for pair in read_pairs(path)] == read_lines(path)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_other_columns_come_with_their_rows(tmp_path, suffix):
    path = tmp_path / f"words{suffix}"
    write_table(path, ["Note", "token", "", ""], [("=sic", "vnd", "", "why?"), ("", "vns", "", "")])
    table = read_whole_table(path, WORD_LIST)
    assert [row.cells[0] for row in table.rows] == ["vnd", "vns"]
    assert (table.other_names, table.others) == (("Note", ""), [("=sic", "why?"), ("", "")])
