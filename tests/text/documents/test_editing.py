"""What TEI gets beside its text: attributes of tokens, and the credit for choices."""

import re
import shutil
from xml.etree import ElementTree

import pytest

import respell
from respell.bundled import BUNDLED
from respell.errors import RespellError
from respell.text.documents.xml import credit, passages
from respell.text.pairs import read_pairs

FILE = "<fileDesc><sourceDesc><biblFull><fileDesc/><encodingDesc><p/></encodingDesc></biblFull></sourceDesc></fileDesc>"
ID = "{http://www.w3.org/XML/1998/namespace}id"


def tei(text, header=""):
    return f"<TEI><teiHeader>\n {FILE}{header}\n <revisionDesc/></teiHeader><text><p>{text}</p></text></TEI>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "vnd <w n='1' >vnd</w><pc>,</pc> <w>so</w>",
            "vnd <w n='1' norm=\"und\" >vnd</w><pc>,</pc> <w>so</w>",
        ),
        ("<w>Ge-<lb/>\n<hi>ſch</hi>icht</w>", '<w norm="Geschichte">Ge-<lb/>\n<hi>ſch</hi>icht</w>'),
        ("<w>T<del>vnd</del>heil</w>", '<w norm="Teil">T<del>vnd</del>heil</w>'),
        ("<w><g>v</g>nd</w><w>soltu</w>", '<w norm="und"><g>v</g>nd</w><w norm="sollst du">soltu</w>'),
        ("<w>etc</w>", '<w norm="&lt;&amp;c&gt;">etc</w>'),
        ("<w>zu sammen</w>", '<w norm="zusammen">zu sammen</w>'),
        ('<w part="I">Th</w><lb/><w part="F">eil</w>', '<w part="I" norm="T">Th</w><lb/><w part="F">eil</w>'),
        ("<w>zu</w> <w>sammen</w>", None),
        ("<w norm='unde'>vnd</w> <note><w>vnd</w></note> <foreign><w>vnd</w></foreign>", None),
    ],
)
def test_tokens_get_their_spelling_as_an_attribute(convert, before, after):
    assert convert(tei(before), "xml", into="norm") == tei(after or before)


def test_no_token_is_lost_where_a_long_passage_is_cut(convert, monkeypatch, tmp_path):
    monkeypatch.setattr(passages, "LONGEST_PASSAGE", 10)
    document = "<TEI>" + "<pb/>" * 499 + "<p><lb/>" + "<w>vnd</w>\n" * 30 + "</p></TEI>"
    for pad in ("", " ", "  <!---->"):
        (tmp_path / "a.xml").write_text(convert(document.replace("<lb/>", pad), "xml", into="norm"))
        assert read_pairs(tmp_path / "a.xml")[0].target.split() == ["und"] * 30


@pytest.mark.parametrize(
    ("document", "options", "message"),
    [
        (tei("vnd"), {"into": "norm"}, "no <w>.*--choice"),
        ("<alto/>", {"into": "norm"}, "is ALTO"),
        (tei("<w/>"), {"into": "my norm"}, "cannot name an attribute"),
        (tei("<w/>"), {"into": "norm", "choice": True}, "give one"),
    ],
)
def test_attributes_are_refused(convert, document, options, message):
    with pytest.raises(RespellError, match=message):
        convert(document, "xml", **options)


@pytest.mark.parametrize("header", ["", "<encodingDesc><projectDesc/></encodingDesc>"])
def test_choices_point_to_a_record_in_the_header(convert, header):
    result = convert(tei("vnd seyn", header), "xml", choice=True)
    root = ElementTree.fromstring(result)
    assert [child.tag for child in root[0]] == ["fileDesc", "encodingDesc", "revisionDesc"]
    (record,) = root.findall("teiHeader/encodingDesc/appInfo/application")
    assert (record.get("ident"), record.get("version")) == ("respell", respell.__version__)
    assert "dictionary" in record.findtext("p")
    marks = [(reg.get("resp"), reg.get("cert")) for reg in root.iter("reg")]
    assert marks == [(f"#{record.get(ID)}", "0.99"), (f"#{record.get(ID)}", "0.60")]
    assert convert(result, "xml", choice=True) == result


def test_each_model_has_one_record_if_it_changed_a_word(convert, dictionary):
    other = dictionary({"bey": "bei"})
    other.name = "other & better"
    assert convert(tei("vnd"), "xml", other, choice=True) == tei("vnd")
    first = convert(tei("vnd bey"), "xml", choice=True)
    second = convert(first, "xml", other, choice=True)
    root = ElementTree.fromstring(
        convert(second.replace("</p></text>", " vnd</p></text>"), "xml", choice=True)
    )
    one, two = (f"#{record.get(ID)}" for record in root.iter("application"))
    assert one != two and [reg.get("resp") for reg in root.iter("reg")] == [one, two, one]


def test_the_record_names_a_model_without_its_path(convert, tmp_path):
    shutil.copytree(BUNDLED, tmp_path / "mine" / "model")
    result = convert(tei("ûnn-a rondaninn-a"), "xml", respell.load(tmp_path / "mine" / "model"), choice=True)
    statement = ElementTree.fromstring(result).findtext(".//application/p")
    assert re.fullmatch(r"[^/]* with the model mine \(checksum \w{12}\)\.", statement)


def test_the_record_takes_the_prefix_and_waits_only_so_long(convert, monkeypatch):
    monkeypatch.setattr(credit, "LONGEST_WAIT", 5)
    document = re.sub(r"<(/?)", r"<\1t:", tei("so</p><p>so")).replace("TEI", 'TEI xmlns:t="urn:t"', 1)
    root = ElementTree.fromstring(convert(document, "xml", choice=True))
    assert root.find(".//{urn:t}appInfo/{urn:t}application/{urn:t}label").text == "respell"
