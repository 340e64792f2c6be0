import zipfile
from pathlib import Path

import pytest

from respell.text.documents.parts import SKIPPED
from respell.text.documents.xml import passages


def page(*regions):
    def lines(text):
        equivalents = (f"<TextEquiv><Unicode>{line}</Unicode></TextEquiv>" for line in text.split("\n"))
        return "".join(f"<TextLine>{each}</TextLine>" for each in equivalents)

    body = "".join(f'<TextRegion type="{kind}">{lines(text)}</TextRegion>' for kind, text in regions)
    return f"<PcGts><Page>{body}</Page></PcGts>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>Theil</head><p>vnd\n  Ge-<lb/>ſchicht<note>x</note>, so</p>", "Teil\n\nund Geschichte, so"),
        ("<lg><l>vnd</l><l>a</l></lg><lg><l>b</l></lg>", "und\na\n\nb"),
        ("<sp><speaker>A</speaker><p>vnd</p></sp><sp><speaker>B</speaker><l>c</l></sp>", "A\nund\n\nB\nc"),
        ("<p>Th<fw>12</fw><del>x</del>eil <app><lem>vnd</lem><rdg>y</rdg></app></p>", "Teil und"),
        (
            "<p><app><rdg>vnd</rdg><rdg>y</rdg></app> <choice><sic>x</sic><corr>seyn</corr></choice></p>",
            "und sein",
        ),
        (
            "<p><choice><orig>x</orig><reg>vnd</reg></choice> <foreign>vnd</foreign> <code>vnd</code></p>",
            "vnd vnd vnd",
        ),
        ('<p><w norm="vnd">x</w>\n<w>seyn</w>\n<pc>,</pc>\n<w>so</w></p>', "vnd sein, so"),
        ("<p>vnd <gap><desc>x</desc></gap> v<gap/>d <hi>D</hi>Ieſes</p>", "und […] v[…]d Dieses"),
        ("<figure><head>a</head></figure><p>b<figure><head>vnd</head></figure> c</p>", "a\n\nb c\n\nund"),
        ("<p>a</p><figure><head>vnd</head></figure>", "a\n\nund"),
    ],
)
def test_tei(convert, body, text):
    document = f"<TEI><teiHeader>x</teiHeader><text><body>{body}</body></text></TEI>"
    assert convert(document, "xml", to="text") == text + "\n"


def test_included_notes_follow_their_paragraph(convert, monkeypatch):
    monkeypatch.setattr(passages, "LONGEST_PASSAGE", 5)
    document = "<div><p>" + "vnd\n" * 9 + "</p><l>a<note>vnd</note></l><l>b</l></div>"
    assert (
        convert(document, "xml", to="text", skip=SKIPPED - {"note"}) == "und " * 8 + "und\n\na\n\nund\n\nb\n"
    )


ALTO = """<alto><Page><TopMargin><TextBlock><TextLine><String CONTENT="12"/></TextLine></TextBlock></TopMargin>
<TextBlock><TextLine><String CONTENT="vnd"/><String CONTENT="Th" SUBS_TYPE="HypPart1" SUBS_CONTENT="Theil"/><HYP/>
</TextLine><TextLine><String CONTENT="eil" SUBS_TYPE="HypPart2" SUBS_CONTENT="Theil"/><String CONTENT="so"/>
</TextLine></TextBlock></Page></alto>"""
ROW = "\t_" * 7


@pytest.mark.parametrize(
    ("format", "document", "text"),
    [
        (
            "xml",
            page(
                ("header", "x"),
                ("", "vnd Ge-\nſchicht, so\nseyn"),
                ("marginalia", "vnd"),
                ("catch-word", "y"),
            ),
            "und Geschichte,\nso\nsein\n\nund\n",
        ),
        ("xml", ALTO, "und Teil\nso\n"),
        ("xml", "<TEI/>", ""),
        ("html", "<h1>Theil</h1><script>x</script><p>vnd &amp;<br>so", "Teil\n\nund &\nso\n"),
        ("markdown", "# Theil\n\n*vnd* [so](x)\nseyn\n", "Teil\n\nund so\nsein\n"),
        ("conllu", f"# c\n1\tvnd{ROW}\tSpaceAfter=No\n2\t,{ROW}\t_\n3\tx{ROW}\tNorm=vnd\n\n", "und, vnd\n"),
        ("tokens", "vnd\tx\nso\n\nseyn\n", "und so\nsein\n"),
        ("csv", "id,text\n1,vnd\n2,seyn\n", "und\nsein\n"),
        ("text", " vnd\r\n\r\n", " und\r\n\r\n"),
    ],
)
def test_other_formats(convert, format, document, text):
    assert convert(document, format, to="text") == text


def test_the_text_is_utf_8(convert):
    document = "<?xml version='1.0' encoding='latin-1'?><p>é &#383;o</p>".encode("latin-1")
    assert convert(document, "xml", to="text").decode() == "é ṡo\n"


def test_a_folder_gives_text_files_or_one_text(normalize):
    Path("in").mkdir()
    Path("in/10.xml").write_text(page(("", "seyn")))
    Path("in/mets.xml").write_text("<mets>x</mets>")
    with zipfile.ZipFile("in/2.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document><p><t>vnd</t></p></document>")
    assert normalize("in", "--to", "text") == "und\nsein\n"
    normalize("in", "--to", "text", "-o", "out")
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {
        "2.txt": "und\n",
        "10.txt": "sein\n",
    }
    normalize("in", "--to", "text", "-o", "book.txt")
    assert Path("book.txt").read_text() == "und\nsein\n"
    with pytest.raises(SystemExit, match="exists already"):
        normalize("in", "--to", "text", "-o", "book.txt")
    with pytest.raises(SystemExit, match="cannot replace its document"):
        normalize("in", "--to", "text", "--in-place")
