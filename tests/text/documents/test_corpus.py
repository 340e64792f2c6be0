import os
import zipfile
from pathlib import Path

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
        ("alto.xml", ALTO, ["ein Theil"]),
        ("tei.XML", TEI, ["vnd Theil"]),
        ("plain", "\ufeffTh-\r\n\r\neil", ["Theil"]),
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


def test_a_word_document_gives_its_paragraphs(tmp_path):
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    box = f"<w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent>"
    body = f"""<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run("Th")}<w:del><w:r><w:br/></w:r></w:del>
    <mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback><w:ins>{run("eil &amp;")}</w:ins>
    <w:r><w:instrText>PAGE</w:instrText><w:tab/><w:t>so</w:t><w:br/><w:t>vnd</w:t></w:r></w:p>
    <w:tbl><w:tr><w:tc><w:p>{run("cell")}</w:p></w:tc></w:tr></w:tbl>"""
    with zipfile.ZipFile(tmp_path / "letter.docx", "w") as archive:
        archive.writestr("word/document.xml", f"<w:document><w:body>{body}</w:body></w:document>")
    assert list(stream_corpus(tmp_path)) == ["box", "Theil &\tso", "vnd", "cell"]
    (tmp_path / "letter.docx").write_text("vnd")
    with pytest.raises(RespellError, match=r"letter\.docx: not a readable docx"):
        list(stream_corpus(tmp_path))


def test_unread_files_are_counted_and_named_once(tmp_path, caplog):
    for name in ("z.pdf", *(f"{page}.png" for page in range(7))):
        (tmp_path / name).touch()
    with pytest.raises(RespellError, match=r"holds no file.*z\.pdf"):
        list(stream_corpus(tmp_path))
    (tmp_path / "a.txt").write_text("vnd")
    (tmp_path / "gone.txt").symlink_to("nowhere")
    assert list(stream_corpus(tmp_path)) == list(stream_corpus(tmp_path)) == ["vnd"]
    (message,) = caplog.messages
    assert (
        "9 files of other formats: gone.txt; z.pdf; 0.png, 1.png, 2.png, 3.png, 4.png and 2 more" in message
    )


def test_a_folder_that_may_be_listed_but_not_entered_is_an_error(tmp_path, monkeypatch):
    def refusing(real):
        def call(path, *arguments, **options):
            if Path(path).parent.name == "locked":
                raise PermissionError(13, "Permission denied", path)
            return real(path, *arguments, **options)

        return call

    (tmp_path / "locked").mkdir()
    for name in ("open.txt", "locked/page.txt"):
        (tmp_path / name).write_text("vnd")
    for name in ("stat", "lstat"):  # root may enter any folder
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    with pytest.raises(PermissionError):
        list(stream_corpus(tmp_path))
