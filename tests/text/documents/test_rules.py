import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.analysis import Alternative
from respell.text.rule_lists import read_replacements
from respell.text.rules import Rules
from respell.text.spans import distribute, texts

LINES = st.lists(
    st.sampled_from(["vnd", "zu", "sammen", "soltu", "Schleiffer", "seyn", "etc", "www.", *"    \t,-[]@"])
).map("".join)


@pytest.mark.parametrize(
    ("rules", "line", "expected"),
    [
        ({"keep": ["Schleiffer"]}, "vnd (Schleiffer), vnd", "und (Schleiffer), und"),
        ({"keep": ["Schleiffer"]}, "Schleiffer-Theil", "Schleiffer-Teil"),
        ({"keep": ["Geſchicht"]}, "Geſchicht, vnd", "Geſchicht, und"),
        ({"keep": ["The"]}, "Theil", "Teil"),
        ({"keep": ["vnd"]}, "Vnd vnd", "Vnd vnd"),
        ({"keep": ["Vnd"]}, "Vnd vnd", "Vnd und"),
        ({"keep": ["vnd Theil"]}, "vnd  Theil vnd", "vnd  Theil und"),
        ({"keep": ["sammen"]}, "zu sammen", "zu sammen"),
        ({"replace": {"vnd": "unde"}}, "Vnd VND vnd, vnder", "Unde UNDE unde, vnder"),
        ({"replace": {"'": "’"}}, "‘d'vnd’ 5′", "‘d’und’ 5′"),
        ({"replace": {"so bald": "sobald"}}, "(so bald) vnd", "(sobald) und"),
        ({"replace": {"é": "e"}}, unicodedata.normalize("NFD", "é vnd"), "e und"),
        ({"patterns": [r"\[.*?\]"], "replace": {"so": "x"}}, "vnd [vnd so]vnd so", "und [vnd so]und x"),
        ({}, "vnd[…]er […]seyn, vnd[...] a[…]vnd[…]b", "vnd[…]er […]seyn, vnd[...] a[…]vnd[…]b"),
        ({}, "vnd-[…]er a[…]-vnd vnd'a[…] vnd--a[…]", "vnd-[…]er a[…]-vnd vnd'a[…] und--a[…]"),
        ({}, "vnd […] seyn [...], [vnd] a[…]", "und […] sein [...], [und] a[…]"),
        ({}, "(https://example.org/vnd?seyn=1), vnd", "(https://example.org/vnd?seyn=1), und"),
        (
            {},
            "vnd@example.org www.vnd.example vnd.org vnd.seyn",
            "vnd@example.org www.vnd.example vnd.org und.sein",
        ),
        ({}, "vnd.de, vnd.ac.at vnd.is/vnd", "vnd.de, vnd.ac.at vnd.is/vnd"),
        ({}, "vnd.der vnd.De vnd.in vnd.de’l vnd.fr", "und.der und.De und.in und.de’l vnd.fr"),
        ({"keep": ["vnd'seyn"]}, "vnd’seyn vndʼseyn vnd", "vnd’seyn vndʼseyn und"),
        ({"replace": {"s'è": "s'é"}}, "s’è s'è", "s’é s'é"),
        ({"replace": {"s'è": "s’è"}}, "s'è", "s’è"),
        ({"replace": {"राम": "श्याम"}}, "रामायण राम", "रामायण श्याम"),
        ({"replace": {"ab": "x", "abcd": "y"}}, "ab\xadc ab\u200cc ab\xadcd ab", "ab\xadc ab\u200cc y x"),
        ({"addresses": False}, "vnd@example.org", "und@example.org"),
        ({"threshold": 0.7}, "vnd seyn", "und seyn"),
        ({"threshold": 1, "replace": {"seyn": "sey"}}, "vnd seyn", "vnd sey"),
    ],
)
def test_rules_outrank_the_model(dictionary, rules, line, expected):
    assert Rules(**rules).affects(line) or rules in ({"keep": ["The"]}, {"addresses": False})
    assert dictionary(rules=Rules(**rules)).normalize([line]) == [expected]


def test_a_protected_hyphen_gets_no_space_from_a_model_that_drops_it(dictionary):
    model = dictionary({"wel-known": "well known", "Sunne-beames": "Sun beams"}, Rules(patterns=["-"]))
    assert model.normalize(["wel-known Sunne-beames"]) == ["well-known Sun-beams"]


def test_ordinary_lines_take_the_fast_path():
    assert not Rules(keep=["Schleiffer"]).affects("Vnd so: ein Theil, z.B. dieser.")


def test_confidence_says_who_decided(dictionary):
    (analysis,) = dictionary(rules=Rules(keep=["Schleiffer"], threshold=0.7)).analyze(["Schleiffer, seyn"])
    assert [word.confidence for word in analysis.words] == [1.0, 0.6]
    assert analysis.words[1].alternatives == (Alternative("sein", 0.6), Alternative("seien", 0.3))


@given(LINES)
def test_words_still_cover_the_line(dictionary, line):
    rules = Rules(["Schleiffer", "vnd zu"], {"sammen vnd": "x", "etc": "y z"}, [r"\[.*?\]"], threshold=0.7)
    (analysis,) = dictionary(rules=rules).analyze([line])
    rebuilt, position = "", 0
    for word in analysis.words:
        assert not line[position : word.source_span[0]].strip()
        rebuilt += line[position : word.source_span[0]] + texts(analysis, word)[1]
        position = word.source_span[1]
    assert rebuilt + line[position:] == analysis.target
    assert "".join(distribute(analysis, line)) == analysis.target


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"threshold": 90}, "from 0 to 1"),
        ({"patterns": ["("]}, "no regular expression"),
        ({"keep": ["a"], "replace": {"a": "b"}}, "both on the keep-list"),
        ({"keep": "Schleiffer"}, "take lists"),
    ],
)
def test_impossible_rules(rules, message):
    with pytest.raises(RespellError, match=message):
        Rules(**rules)


def test_replacements_must_agree(tmp_path):
    (tmp_path / "list.tsv").write_text("vnd\tund\nvnd\tunde\n")
    with pytest.raises(RespellError, match="line 2: 'vnd' is already replaced by 'und' in line 1"):
        read_replacements([tmp_path / "list.tsv"])
