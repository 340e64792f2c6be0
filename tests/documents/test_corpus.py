import pytest

from respell.errors import RespellError
from respell.text.corpus import stream_corpus
from respell.text.monolingual import read_monolingual
from respell.text.tables import write_table


def reading(text):
    return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"


PAGE = f"""<PcGts><Metadata><Creator>someone</Creator></Metadata><Page>
<TextRegion><TextLine><Word>{reading("vnd")}</Word>{reading("vnd ein")}{reading("und ein")}</TextLine>
<TextLine><Word>{reading("Theil")}</Word><Word>{reading("so")}</Word></TextLine>{reading("all")}</TextRegion>
<TextRegion>{reading("a &amp; b")}</TextRegion></Page></PcGts>"""
ALTO = """<alto><Description><fileName>x</fileName></Description><TextBlock>
<TextLine><String CONTENT="ein"/><SP/><String CONTENT="Th" SUBS_CONTENT="Theil"/><HYP CONTENT="¬"/></TextLine>
<TextLine><String CONTENT="eil" SUBS_CONTENT="Theil"/></TextLine></TextBlock></alto>"""
TEI = """<TEI><teiHeader>header</teiHeader><p><choice><orig>vnd</orig><reg>und</reg></choice> <foreign>le
</foreign> Th-<fw>12</fw><lb/>eil<note>note</note> ha<gap/>b</p></TEI>"""


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("page.xml", PAGE, ["vnd ein", "Theil so", "a & b"]),
        ("alto.xml", ALTO, ["ein Th-", "eil"]),
        ("tei.XML", TEI, ["vnd Theil"]),
        ("plain", "\ufeffTh-\r\n\r\neil", ["Th-", "", "eil"]),
        ("table.csv", 'id;Text\n1;"a\nb"\n', ["a", "b"]),
        ("records.jsonl", '{"id": "x", "text": "vnd"}\n', ["vnd"]),
        ("tree.conllu", "# c\n1\tvnd" + "\t_" * 8 + "\n", ["vnd"]),
    ],
)
def test_each_format_gives_its_text(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text.encode())
    assert list(stream_corpus(tmp_path / name)) == expected


def test_a_folder_is_read_in_page_order(tmp_path):
    with pytest.raises(RespellError, match="holds no file"):
        list(stream_corpus(tmp_path))
    for name, text in {
        "p10.txt": "ten",
        "p2.txt": "two",
        "p2.png": "",
        ".p1.txt": "x",
        "m.xml": "<mets>x</mets>",
    }.items():
        (tmp_path / name).write_text(text)
    assert list(stream_corpus(tmp_path)) == ["two", "ten"]
    write_table(tmp_path / "sheet.xlsx", ["id", "Transcription"], [(1, "cell")])
    assert list(stream_corpus(tmp_path, column="transcription")) == ["two", "ten", "cell"]


@pytest.mark.parametrize(
    "text",
    ["und\n\nnan\n", "word\nund\nnan\n", "und\t3\nnan\t2\n", "Word;Count\nund;3\nnan;2\n", "und 3\nnan 2\n"],
)
def test_word_lists_give_their_words(tmp_path, text):
    (tmp_path / "words.txt").write_text(text)
    assert read_monolingual(tmp_path / "words.txt") == ["und", "nan"]


def test_running_text_is_not_taken_for_a_table(tmp_path):
    lines = ['"Ja, so"', "Nein, 3 Teile", "so\tso, so"]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    assert read_monolingual(tmp_path / "text.txt") == lines
