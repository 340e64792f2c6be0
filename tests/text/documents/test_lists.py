import gzip
import io
import zipfile

import pytest

from respell.commands.main import main
from respell.errors import RespellError
from respell.text.delimited import MAX_CELL
from respell.text.monolingual import read_monolingual
from respell.text.pairs import MAX_SIDE, read_pairs
from respell.text.rule_lists import read_keep_list
from respell.text.tables import WORD_LIST, read_table


def saved(folder, content, name="list.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def zipped(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "vnd")
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "     12 haue\n      9 word\n      3 \n      4 citie,\n",
        "12 haue\r\n9 word\r\n4 citie,\r\n",
        "count word\n12 haue\n9 word\n4 citie,",
        "12\thaue\n9\tword\n4\tcitie,\n",
        "haue\t12\nword\t9\ncitie,\t4\n",
    ],
)
def test_counts_on_either_side(tmp_path, text):
    path = saved(tmp_path, text)
    assert [row.cells[:2] for row in read_table(path, WORD_LIST)] == [
        ("haue", "12"),
        ("word", "9"),
        ("citie,", "4"),
    ]
    assert read_monolingual(path) == read_keep_list(path) == ["haue", "word", "citie,"]


def test_a_word_without_a_count_stays_in_the_list(tmp_path):
    assert read_monolingual(saved(tmp_path, "haue 12\ncitie\nvnto 3\n")) == ["haue", "citie", "vnto"]


def test_a_prefix_is_not_joined_to_the_next_entry(tmp_path):
    assert read_monolingual(saved(tmp_path, "word\nanti-\nbook\n")) == ["anti-", "book"]
    assert read_monolingual(saved(tmp_path, "anti-\nbook\n")) == ["anti-", "book"]


def test_numbered_verses_are_no_word_list(tmp_path):
    lines = ["1 In the beginning", "2 And the earth"]
    assert read_monolingual(saved(tmp_path, "\n".join(lines))) == lines


@pytest.mark.parametrize(
    "text",
    [
        "a, de la, word, c",
        "a;de la\nword;c",
        "a\nde la\n\nword\nc",
        "a\n\nde la\tword\tc",
        "a\nde la\nword, c,\n",
    ],
)
def test_no_entry_of_a_keep_list_is_lost(tmp_path, text):
    assert read_keep_list(saved(tmp_path, text)) == ["a", "de la", "word", "c"]


def test_a_keep_list_with_a_header_gives_its_words(tmp_path):
    assert read_keep_list(saved(tmp_path, 'note,word\nname,"Smith, J."')) == ["Smith, J."]


def test_the_word_word_is_no_header_below_other_words(tmp_path):
    assert len(read_table(saved(tmp_path, "a\nb\n\nword\nc"), WORD_LIST)) == 4


@pytest.mark.parametrize("read", [read_pairs, read_keep_list, read_monolingual])
@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (gzip.compress(b"vnd"), "unpack"),
        (b"%PDF-1.4\n", "pdftotext"),
        (zipped("word/document.xml"), "save its"),
    ],
    ids=["gzip", "pdf", "docx"],
)
def test_what_is_no_text_is_named(tmp_path, read, content, remedy):
    with pytest.raises(RespellError, match=rf"list\.txt: .*{remedy}"):
        read(saved(tmp_path, content), "latin-1")


@pytest.mark.parametrize("read", [read_pairs, read_keep_list, read_monolingual])
@pytest.mark.parametrize(
    ("written", "named"),
    [("utf-16", "cp1252"), ("utf-16-le", "utf-8"), ("utf-16-be", "cp1252"), ("utf-8", "utf-16")],
)
def test_utf_16_is_never_misread(tmp_path, read, written, named):
    with pytest.raises(RespellError, match=f"not {named} text.*UTF-16"):
        read(saved(tmp_path, "vnd\tund\n".encode(written)), named)


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [("normalize {}", "--encoding utf-16"), ("normalize --keep {}", "--rules-encoding utf-16")],
)
def test_the_advice_names_the_flag_of_its_place(tmp_path, normalize, arguments, flag):
    with pytest.raises(SystemExit, match=f" {flag}"):
        main(arguments.format(saved(tmp_path, "vnd\n".encode("utf-16"))).split())


@pytest.mark.parametrize(
    "cell", ["vnd " * MAX_CELL, '"' + ("vnd " * 20 + "\n") * 60_000 + '"'], ids=["line", "lines"]
)
def test_a_huge_cell_is_refused(tmp_path, normalize, cell):
    path = saved(tmp_path, f"n,text,word\n1,{cell},b\n", "big.csv")
    message = "line 2: a cell is longer than the limit of 1,000,000"
    with pytest.raises(SystemExit, match=message):
        normalize(path)
    with pytest.raises(RespellError, match=message):
        read_keep_list(path)


def test_whole_texts_are_no_pair(tmp_path):
    with pytest.raises(RespellError, match=r"line 1: .*respell align"):
        read_pairs(saved(tmp_path, "vnd " * (MAX_SIDE // 2) + "\tund"))
