import io

import pytest

from respell.text.documents.parts import Options, Part, Source
from respell.text.documents.xml.reading import read_xml, xml_lines


def reading(text, attributes=""):
    return f"<TextEquiv{attributes}><Unicode>{text}</Unicode></TextEquiv>"


def element(name, text, attributes="", inner=""):
    return f"<{name} {attributes}>{inner}{reading(text) if text else ''}</{name}>"


def region(*lines, attributes="", text=""):
    return element("TextRegion", text, attributes, "".join(element("TextLine", line) for line in lines))


def page(*content):
    return f"<PcGts><Metadata><Creator>vnd</Creator></Metadata><Page>{''.join(content)}</Page></PcGts>"


def alto(*lines):
    own = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    return f"<alto><fileName>vnd</fileName><Page><TextBlock>{own}</TextBlock></Page></alto>"


def string(text, half=0, whole=""):
    substitute = f' SUBS_TYPE="HypPart{half}"' * bool(half) + f' SUBS_CONTENT="{whole}"' * bool(whole)
    return f'<String CONTENT="{text}"{substitute}/>'


def lines_of(document):
    return list(xml_lines(Source(io.BytesIO(document.encode()), ""), Options()))


def test_all_levels_of_page_agree(convert):
    def document(glyphs, second, offset, length):
        first = "".join(glyphs)
        letters = "".join(f"<Glyph>{reading(glyph)}</Glyph>" for glyph in glyphs)
        words = element("Word", first, inner=letters) + element("Word", second)
        custom = f'custom="readingOrder {{index:0;}} a {{offset:{offset}; length:{length};}} b {{n:6;}}"'
        line = element("TextLine", f"{first} {second}", custom, words)
        return page(element("TextRegion", f"{first} {second}\nso", inner=line + element("TextLine", "so")))

    before = document("Theil", "soltu", 6, 5)
    assert convert(before, "xml") == document(["T", "", *"eil"], "sollst du", 5, 9)


@pytest.mark.parametrize(("order", "gap"), [("021", "\n"), ("012", "\n"), ("210", "\n"), ("021", " ")])
def test_a_region_agrees_with_its_lines_in_any_order(convert, order, gap):
    def document(*texts):
        lines = "".join(
            element("TextLine", texts[n], f'custom="readingOrder {{index:{n};}}"') for n in (0, 2, 1)
        )
        return page(element("TextRegion", gap.join(texts[int(n)] for n in order), inner=lines))

    before = document("vnd ein Th¬", "eil seyn", "ein Theil vnd")
    assert convert(before, "xml") == document("und ein T¬", "eil sein", "ein Teil und")


def test_a_word_that_a_region_spells_otherwise_stays(convert):
    before = page(region("vnd seyn", text="vnd Royn"))
    assert convert(before, "xml") == page(region("und sein", text="und Royn"))


def test_a_hyphen_of_alto_that_became_a_space_moves_no_letter(convert, dictionary):
    def document(first, whole):
        return alto(string(first, 1, whole) + '<HYP CONTENT="-"/>', string("humble", 2, whole))

    model = dictionary({"tres-humble": "très humble"})
    assert convert(document("tres", "tres-humble"), "xml", model) == document("très", "très humble")


def test_words_of_page_are_not_joined(convert):
    words = element("Word", "zu") + element("Word", "sammen")
    document = page(element("TextRegion", "", inner=element("TextLine", "zu sammen", inner=words)))
    assert convert(document, "xml") == document


def test_the_reading_with_the_lowest_index_counts(convert):
    def document(main):
        line = element("TextLine", "", inner=reading("seyn", ' index="10"') + reading(main, ' index="2"'))
        return page(element("TextRegion", "", inner=line))

    assert lines_of(document("vnd")) == ["vnd"]
    assert convert(document("vnd"), "xml") == document("und")


def test_a_word_runs_on_in_reading_order_and_past_a_header(convert):
    def document(first, header):
        refs = "".join(f'<RegionRefIndexed index="{n}" regionRef="{id}"/>' for n, id in ["2c", "0a", "1b"])
        return page(
            f"<ReadingOrder><OrderedGroup>{refs}</OrderedGroup></ReadingOrder>",
            region("eil", attributes='id="c"'),
            region(header, attributes='id="b" custom="structure {type:header;}"'),
            region(attributes='id="a"', text=f"so\n{first}¬"),
        )

    assert lines_of(document("Th", "vnd")) == ["so", "Theil", "vnd"]
    assert convert(document("Th", "vnd"), "xml") == document("T", "und")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([string("vnd &apos;so&#39; etc")], [string("und &apos;so&#39; &lt;&amp;c&gt;")]),
        ([string("zu") + "<SP/>" + string("sammen")],) * 2,
        (
            [string("Th") + '<HYP CONTENT="172"/>', string("eil")],
            [string("T") + '<HYP CONTENT="172"/>', string("eil")],
        ),
        (
            [string("Th", 1, "Theil"), string("eil,", 2, "Theil")],
            [string("T", 1, "Teil"), string("eil,", 2, "Teil")],
        ),
        (
            [string("ſchicht", 2, "Geſchicht"), string("Th-", 1, "Theil")],
            [string("schichte", 2, "Geschichte"), string("T-", 1, "Teil")],
        ),
        ([string("u.", whole="vnd")], [string("u.", whole="und")]),
    ],
)
def test_alto_is_normalized(convert, before, after):
    assert convert(alto(*before), "xml") == alto(*after)


@pytest.mark.parametrize(
    ("before", "after", "ids"),
    [("seyn", "sein", "0123"), ("Theil", "Teil", "0234"), ("Geſchicht", "Geschichte", "012345678 ")],
)
def test_each_glyph_of_alto_keeps_one_character(convert, before, after, ids):
    def document(word, ids):
        names = (f' ID="g{id}"' if id != " " else "" for id in ids)
        glyphs = "".join(f'<Glyph{name} CONTENT="{c}"/>' for name, c in zip(names, word, strict=False))
        return alto(f'<String CONTENT="{word}">{glyphs}</String>')

    assert convert(document(before, "012345678"), "xml") == document(after, ids)


def test_alto_gives_broken_words_whole():
    lines = [
        string("so") + string("Zuk", 1, "Zucker"),
        string("ker", 2, "Zucker") + string("Mar¬") + '<HYP CONTENT="¬"/>',
        string("tello"),
    ]
    assert lines_of(alto(*lines)) == ["so Zucker", "Martello"]


def test_a_long_alto_file_is_read_by_pages(convert, monkeypatch):
    monkeypatch.setattr("respell.text.documents.xml.tree._BATCH", 1)
    pages = f"<Page><TextBlock><TextLine>{string('vnd')}</TextLine></TextBlock></Page>" * 3
    document = f"<alto><Layout>{pages}</Layout></alto>"
    assert convert(document, "xml") == document.replace("vnd", "und")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (page(region("vt vita", attributes='primaryLanguage="Latin"')), [(0, 7, "Latin")]),
        (
            alto(string("so") + '<String CONTENT="vt" LANG="la"/><String CONTENT="vita" LANG="la"/>'),
            [(3, 10, "la")],
        ),
    ],
)
def test_declared_languages_are_reported(document, expected):
    parts = read_xml(Source(io.BytesIO(document.encode()), ""), Options())
    assert [span for part in parts if isinstance(part, Part) for span in part.languages] == expected
