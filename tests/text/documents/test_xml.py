import io
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.documents.parts import SKIPPED, SKIPPED_IN_CORPUS, Options, Part, Source
from respell.text.documents.xml.reading import read_xml, xml_lines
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
            *(
                "<lb/>",
                "<lb break='no' />",
                '<pb n="1>2"/>',
                "<gap/>",
                "<g/>",
                "<g ref='char:EOLhyphen'/>",
                "&#x17F;",
                "&amp;",
                "&s;",
            ),
            *("<!-- vnd -->", "<?pi vnd?>", "<![CDATA[vnd <etc ]]>", "<![CDATA[Th]]>", "<![CDATA[]]>"),
        ]
    ),
)
NAMES = st.sampled_from(
    ["p", "hi", "hi", "note", "del", "w", "foreign", "x:other", "persName", "app", "l", "rdg", "pc", "c", "g"]
)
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


def unsigned(document):
    return re.sub(r' resp="[^"]*" cert="[^"]*"', "", document)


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


@given(DOCUMENTS, st.sampled_from([{"choice": True}, {"into": "norm"}]))
def test_a_second_run_adds_nothing(convert, document, options):
    once = convert(document.replace("</t>", "<w>vnd</w></t>"), "xml", **options)
    assert convert(once, "xml", **options) == once


@given(DOCUMENTS)
def test_norms_add_nothing_but_attributes(convert, document):
    document = document.replace("</t>", "<w>vnd</w></t>")
    result = convert(document, "xml", into="norm")
    assert result.count(" norm=") and re.sub(' norm="[^"]*"', "", result) == document
    ElementTree.fromstring(result)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("vnd\n   Theil, <hi rend='vnd'>seyn</hi>", "und\n   Teil, <hi rend='vnd'>sein</hi>"),
        ("<hi>Th</hi>eil", "<hi>T</hi>eil"),
        ("<hi>D</hi>Ieſes DIeſes", "<hi>D</hi>ieses DIeses"),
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
        ('Ge<g ref="char:EOLhyphen"/>ſchicht', 'Ge<g ref="char:EOLhyphen"/>schichte'),
        ('Th<g ref="char:EOLunhyphen"/>\n<pb/>\neil', 'T<g ref="char:EOLunhyphen"/>\n<pb/>\neil'),
        ('Th<pc>-</pc><lb break="no"/>eil', 'T<pc>-</pc><lb break="no"/>eil'),
        ("Th<c>-</c>\n<lb/><figure><p>vnd</p></figure>eil", "T<c>-</c>\n<lb/><figure><p>und</p></figure>eil"),
        ('Th- "<lb/>" eil Th-\r\n  eil', 'T- "<lb/>" eil T-\r\n  eil'),
        ("<l>Th-</l>\n<l>eil</l><l>Th</l><l>eil</l>", "<l>T-</l>\n<l>eil</l><l>Th</l><l>eil</l>"),
        ("Th-<lb/>eil vnd<lb/>seyn", "T-<lb/>eil und<lb/>sein"),
        ('<w part="I">Th</w><lb/><w part="F">eil</w>', '<w part="I">T</w><lb/><w part="F">eil</w>'),
        ('so vnd<g ref="char:EOLhyphen"/>', 'so vnd<g ref="char:EOLhyphen"/>'),
        ("T<hi>h</hi>eil", "T<hi>e</hi>il"),
        ("<c>T</c><c>h</c><c>e</c><c>i</c><c>l</c>", "<c>T</c><c>h</c><c>e</c><c>i</c><c>l</c>"),
        ("Ge<g>ſ</g>chicht vnd<g>▪</g>", "Ge<g>ſ</g>chicht und<g>▪</g>"),
        *(
            (f"Th<{name}>e</{name}>il vnd", f"Th<{name}>e</{name}>il und")
            for name in ("g", "pc", "orig", "reg", "foreign")
        ),
        ("Th-<lb/>ei<g>l</g>, vnd", "Th-<lb/>ei<g>l</g>, und"),
        *(
            (f"Ge-<lb/>ſchicht Th<{tag}/>\neil", f"Ge-<lb/>schichte T<{tag}/>\neil")
            for tag in ('lb rend="hyphen"', 'lb type="inWord"', 'pb type="hyphenInWord"')
        ),
        ('vnd<lb rend="hyphen" break="yes"/>vnd', 'und<lb rend="hyphen" break="yes"/>und'),
        ("<expan>Th<am>~</am><ex>eil</ex></expan>", "<expan>T<am>~</am><ex>eil</ex></expan>"),
        ("Th<metamark>vnd</metamark>eil", "T<metamark>vnd</metamark>eil"),
        *(
            (f"vnd <{name}>vnd</{name}>", f"und <{name}>vnd</{name}>")
            for name in ("idno", "ident", "fs", "interp", "pron", "desc", "index", "wit", "witDetail", "pc")
        ),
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
        ("<c>v</c><c>nd</c>", "<choice><orig><c>v</c><c>nd</c></orig><reg>und</reg></choice>"),
        ("<m>vnd</m>", "<choice><orig><m>vnd</m></orig><reg>und</reg></choice>"),
        ("<g>v</g>nd", "<choice><orig><g>v</g>nd</orig><reg>und</reg></choice>"),
        ("<ex>so vnd</ex>", "<ex>so vnd</ex>"),
        *(
            (f"Th{aside}eil", f"<choice><orig>Th</orig><reg>T</reg></choice>{aside}eil")
            for aside in ("<note>x</note>", "<hi><note>x</note></hi>", "<fw>x</fw>", "<index>x</index>")
        ),
        (
            "<app><lem>vnd</lem><rdg>x</rdg></app>",
            "<app><lem><choice><orig>vnd</orig><reg>und</reg></choice></lem><rdg>x</rdg></app>",
        ),
        ("<l>Th-</l><l>eil</l>", "<l><choice><orig>Th</orig><reg>T</reg></choice>-</l><l>eil</l>"),
        ("zu sammen", "<choice><orig>zu sammen</orig><reg>zusammen</reg></choice>"),
        ("<hi>so Th</hi>eil", "<hi>so <choice><orig>Th</orig><reg>T</reg></choice></hi>eil"),
    ],
)
def test_choices(convert, before, after):
    result = convert(f"<p>{before}</p>", "xml", choice=True)
    assert unsigned(result) == f"<p>{after}</p>"
    assert convert(result, "xml", choice=True) == result


@pytest.mark.parametrize(("spelled", "after"), [("dé la", "dé-<lb/>la"), ("a", "de-<lb/>la")])
def test_a_hyphen_stays_between_letters(convert, dictionary, spelled, after):
    assert convert("<p>de-<lb/>la</p>", "xml", dictionary({"dela": spelled})) == f"<p>{after}</p>"


def test_choices_take_the_prefix_of_their_parent(convert):
    result = unsigned(convert('<t:p xmlns:t="urn:t">vnd</t:p>', "xml", choice=True))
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


def source_of(document):
    return Source(io.BytesIO(document.encode()), "edition.xml")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("<choice><reg>a</reg><expan>b</expan><orig>c</orig></choice>", ["c"]),
        (
            "<choice><seg>a</seg><seg>b</seg></choice> <choice><abbr>c</abbr><expan>d</expan></choice>",
            ["a d"],
        ),
        ("vor<choice><am>~</am><ex>um</ex></choice>", ["vorum"]),
        ("at<expan>\n  <am><g/></am>\n  <ex>que</ex>\n</expan> ita", ["atque ita"]),
        ("a <app><rdg>b</rdg><rdgGrp><lem>c</lem></rdgGrp><wit>W</wit></app> d", ["b", "a c d"]),
        ("a <app><rdg>b</rdg><rdg>c</rdg><witDetail>W</witDetail></app> d", ["c", "a b d"]),
        ('Sud-<lb break="no"/>Est, ûnn-a, ûnn-<lb/>a', ["Sud-Est, ûnn-a, ûnn-a"]),
        ("bella,<lb/>casa<lb/>Roma", ["bella, casa Roma"]),
        ('<w join="right">he</w>\n<w>’s</w>\n<pc>,</pc>\n<w>so</w>', ["he’s, so"]),
    ],
)
def test_the_text_of_tei(content, lines):
    assert (
        list(xml_lines(source_of(f"<TEI><p>{content}</p></TEI>"), Options(skip=SKIPPED_IN_CORPUS))) == lines
    )


@pytest.mark.parametrize(
    ("content", "source", "target"),
    [
        ("<choice><orig>ben</orig><reg>bén</reg><reg>bèn</reg></choice>", "ben", "bén"),
        ("<choice><orig>vno</orig><expan>vnno</expan><reg>uno</reg></choice>", "vno", "uno"),
        (
            '<w norm="ist">iſt</w> <w>da</w> <w reg="frei">fr-<lb/>ey</w><pc>.</pc>',
            "iſt da frey.",
            "ist da frei.",
        ),
        ('<w join="right">I</w> <w join="left" reg="’ll">le</w>', "Ile", "I’ll"),
    ],
)
def test_pairs_take_one_reading_a_side(tmp_path, content, source, target):
    (tmp_path / "a.xml").write_text(f"<TEI><p>{content}</p></TEI>")
    assert read_pairs(tmp_path / "a.xml") == [Pair(source, target, line=1)]


def test_declared_languages_are_reported():
    source = source_of(
        '<TEI xml:lang="en"><teiHeader>x</teiHeader><text xml:lang="de">'
        '<p>Er <q xml:lang="la">vt <hi>vita</hi></q><q xml:lang="">so</q></p></text></TEI>'
    )
    (part,) = (part for part in read_xml(source, Options()) if isinstance(part, Part))
    assert source.language == "de"
    found = [(part.text[span.start : span.end].strip(), span.text) for span in part.languages]
    assert [each for each in found if each[0]] == [("Er", "de"), ("vt vita", "la")]


@pytest.mark.parametrize("root", ["trpDocMetadata", "mets", 'record xmlns="http://www.loc.gov/MARC21/slim"'])
def test_catalogues_are_copied(convert, root):
    document = f"<{root}><title>vnd</title></{root.split()[0]}>"
    assert convert(document, "xml", choice=True) == document


@pytest.mark.parametrize("root", ["PcGts", "alto", "html"])
def test_only_tei_takes_choices(convert, root):
    with pytest.raises(RespellError, match="leave out --choice"):
        convert(f"<{root}/>", "xml", choice=True)
