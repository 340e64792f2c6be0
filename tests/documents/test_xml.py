from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.documents.parts import SKIPPED
from respell.text.pairs import Pair, read_pairs

WORDS = st.sampled_from(
    [
        "vnd",
        "Th",
        "eil",
        "Theil",
        "zu",
        "sammen",
        "zu sammen",
        "soltu",
        "etc",
        " ",
        " ",
        "\n  ",
        "\r\n",
        "-",
        ",",
    ]
)
LEAVES = st.one_of(
    WORDS,
    WORDS,
    st.text(st.characters(min_codepoint=32, max_codepoint=0x1F9FF, categories="LMNPSZ"), max_size=4).map(
        escape
    ),
    st.sampled_from(
        [
            *("<lb/>", "<lb break='no' />", '<pb n="1>2"/>', "<gap/>", "<g/>", "&#x17F;", "&amp;", "&s;"),
            *("<!-- vnd -->", "<?pi vnd?>", "<![CDATA[vnd <etc ]]>", "<![CDATA[Th]]>", "<![CDATA[]]>"),
        ]
    ),
)
NAMES = st.sampled_from(["p", "hi", "hi", "note", "del", "w", "foreign", "x:other", "persName", "app", "l"])
CONTENT = st.recursive(
    st.lists(LEAVES, max_size=5).map("".join),
    lambda inner: st.lists(
        inner | st.builds(lambda name, text: f"<{name}  n='vnd'>{text}</{name} >", NAMES, inner), max_size=4
    ).map("".join),
    max_leaves=12,
)
DOCUMENTS = st.builds(
    lambda prolog, text: (
        f'{prolog}<!DOCTYPE t [<!ENTITY s "ſ">]>\n<t xmlns:x="urn:x"><p>{text}</p></t>\n<!--end-->'
    ),
    st.sampled_from(["", "\ufeff", "<?xml version='1.0'?>\r\n"]),
    CONTENT,
)


def skeleton(document):
    return [
        (element.tag, element.attrib, len(element)) for element in ElementTree.fromstring(document).iter()
    ]


def text_of(element, without=None):
    inner = "".join(
        ("" if child.tag.rpartition("}")[2] == without else text_of(child, without)) + (child.tail or "")
        for child in element
    )
    return (element.text or "") + inner


@given(DOCUMENTS, st.booleans())
def test_an_identity_model_gives_back_every_byte(convert, dictionary, document, choice):
    assert convert(document, "xml", dictionary({}), choice=choice) == document


@given(DOCUMENTS)
def test_only_text_changes(convert, document):
    assert skeleton(convert(document, "xml")) == skeleton(document)


@given(DOCUMENTS)
def test_choices_keep_the_original_and_hold_the_normalization(convert, document):
    with_choices = ElementTree.fromstring(convert(document, "xml", choice=True))
    assert text_of(with_choices, without="reg") == text_of(ElementTree.fromstring(document))
    assert all([child.tag for child in choice] == ["orig", "reg"] for choice in with_choices.iter("choice"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("vnd\n   Theil, <hi rend='vnd'>seyn</hi>", "und\n   Teil, <hi rend='vnd'>sein</hi>"),
        ("<hi>Th</hi>eil", "<hi>T</hi>eil"),
        ("Ge<lb/>ſchicht.", "Ge<lb/>schichte."),
        ('Geſ\n  <lb break="no"/>\n  chicht', 'Ges\n  <lb break="no"/>\n  chichte'),
        ("Ge-<lb/>\nſchicht", "Ge-<lb/>\nschichte"),
        ("Ge¬\n<pb/><fw>vnd</fw><lb/>ſchicht", "Ge¬\n<pb/><fw>und</fw><lb/>schichte"),
        ('vnd<lb break="yes"/>vnd', 'und<lb break="yes"/>und'),
        ("vnd -<lb/>vnd", "und -<lb/>und"),
        ('solt<lb break="no"/>u', 'sollst d<lb break="no"/>u'),
        ("Th<note>vnd</note>eil", "T<note>vnd</note>eil"),
        ("Th<del>vnd</del><add>e</add>il", "T<del>und</del><add>e</add>il"),
        ("<foreign>vnd</foreign> vnd", "<foreign>vnd</foreign> und"),
        ("<w>vnd</w><w>seyn</w><pc>.</pc><w>vnd</w>", "<w>und</w><w>sein</w><pc>.</pc><w>und</w>"),
        ("<w>vnd</w><lb/><w>seyn</w>", "<w>und</w><lb/><w>sein</w>"),
        ("so <x>vnd</x><y>seyn</y>", "so <x>und</x><y>sein</y>"),
        ("<l>vnd</l><l>seyn</l>", "<l>und</l><l>sein</l>"),
        ("zu\n   <lb/> sammen soltu", "zu\n   <lb/> sammen sollst du"),
        ("zu sammen <w>zu</w> <w>sammen</w>", "zusammen <w>zu</w> <w>sammen</w>"),
        ("Ge&#383;chicht &amp; etc", "Geschichte &amp; &lt;&amp;c&gt;"),
        ("<![CDATA[vnd & etc]]>", "<![CDATA[und & ]]>&lt;&amp;c&gt;<![CDATA[]]>"),
        ("vnd<gap/> vnd", "vnd<gap/> und"),
        (
            "<choice><orig>vnd</orig><reg>vnd</reg></choice>",
            "<choice><orig>vnd</orig><reg>vnd</reg></choice>",
        ),
        (
            "<choice><sic>vnd</sic><corr>vnd</corr></choice>",
            "<choice><sic>vnd</sic><corr>und</corr></choice>",
        ),
    ],
)
def test_words_are_normalized_across_markup(convert, before, after):
    frame = "<TEI><teiHeader><p>vnd</p></teiHeader><text><p>{}</p></text></TEI>"
    assert convert(frame.format(before), "xml") == frame.format(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(vnd), so", "(<choice><orig>vnd</orig><reg>und</reg></choice>), so"),
        ("<hi>Th</hi>eil", "<choice><orig><hi>Th</hi>eil</orig><reg>Teil</reg></choice>"),
        ("Ge-<lb/>ſchicht", "<choice><orig>Ge-<lb/>ſchicht</orig><reg>Geschichte</reg></choice>"),
        ("zu sammen", "<choice><orig>zu sammen</orig><reg>zusammen</reg></choice>"),
        ("<hi>so Th</hi>eil", "<hi>so <choice><orig>Th</orig><reg>T</reg></choice></hi>eil"),
    ],
)
def test_choices(convert, before, after):
    result = convert(f"<p>{before}</p>", "xml", choice=True)
    assert result == f"<p>{after}</p>"
    assert convert(result, "xml", choice=True) == result


@pytest.mark.parametrize(("spelled", "after"), [("de la", "de l-<lb/>a"), ("a", "de-<lb/>la")])
def test_a_hyphen_stays_inside_a_word(convert, dictionary, spelled, after):
    assert convert("<p>de-<lb/>la</p>", "xml", dictionary({"dela": spelled})) == f"<p>{after}</p>"


def test_choices_take_the_prefix_of_their_parent(convert):
    result = convert('<t:p xmlns:t="urn:t">vnd</t:p>', "xml", choice=True)
    assert result == '<t:p xmlns:t="urn:t"><t:choice><t:orig>vnd</t:orig><t:reg>und</t:reg></t:choice></t:p>'


def test_skipped_elements_can_be_chosen(convert):
    document = "<p>vnd<note>vnd</note> <persName>Theil</persName></p><!---->"
    result = convert(document, "xml", skip=SKIPPED - {"note"} | {"persName"})
    assert result == "<p>und<note>und</note> <persName>Theil</persName></p><!---->"


def test_the_model_reads_whole_sentences(convert, dictionary):
    model = dictionary()
    convert(
        "<div><p>Ein\n <hi>Th</hi>eil<note>x</note> <foreign>de</foreign> so</p><p>vnd</p></div>",
        "xml",
        model,
    )
    assert model.batches == [["Ein Theil de so", "vnd"]]


@pytest.mark.parametrize(("declared", "codec"), [("ISO-8859-1", "latin-1"), ("UTF-16", "utf-16")])
def test_a_document_keeps_its_encoding(convert, declared, codec):
    frame = f'<?xml version="1.0" encoding="{declared}"?><p>é {{}}</p>'
    result = convert(frame.format("vnd &#383;o").encode(codec), "xml")
    assert result == frame.format("und ṡo").encode(codec, "xmlcharrefreplace")


def test_external_entities_are_not_loaded(convert, dictionary, tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    entities = f'<!ENTITY x SYSTEM "{tmp_path}/other.txt"><!ENTITY s "ſ">'
    frame = f'<!DOCTYPE p SYSTEM "absent.dtd" [{entities}]><p>{{}}</p>'
    model = dictionary()
    result = convert(frame.format("&x; vnd&undeclared; Ge&s;chicht"), "xml", model)
    assert result == frame.format("&x; vnd&undeclared; Geschichte")
    assert "elsewhere" not in str(model.batches)


def test_a_document_longer_than_a_batch(convert):
    text = "<p>" + "vnd é <hi>Th</hi>eil wundersamerweise unverändert\n" * 6000 + "</p>"
    assert convert(text, "xml") == text.replace("vnd", "und").replace("Th<", "T<")


def test_malformed_xml_names_its_line(convert):
    with pytest.raises(RespellError, match="line 2: not well-formed XML: mismatched tag"):
        convert("<p>\n<hi></p>", "xml")


def test_tei_serves_as_pairs(tmp_path):
    path = tmp_path / "edition.xml"
    path.write_text(
        """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>header</p></teiHeader><text>
        <l>Ein <choice>
          <orig>Th<lb break="no"/>eil</orig>
          <reg>Teil</reg>
        </choice>,<note>a note</note> so</l>
        <l>so ist es</l>
        <l><choice><reg>und</reg><orig>vnd</orig></choice></l>
        <l>noch nicht bearbeytet</l></text></TEI>"""
    )
    assert read_pairs(path) == [
        Pair("Ein Theil, so", "Ein Teil, so", line=2),
        Pair("so ist es", "so ist es", line=6),
        Pair("vnd", "und", line=7),
    ]
    path.write_text("<TEI><p>vnd</p></TEI>")
    with pytest.raises(RespellError, match="no <choice>"):
        read_pairs(path)
