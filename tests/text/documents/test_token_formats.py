import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.errors import RespellError
from respell.text.corpus import stream_corpus
from respell.text.documents.conllu import read_conllu_pairs

PLUS = "# global.columns = ID FORM MISC\n"
WORDS = st.sampled_from(["vnd", "zu", "sammen", "soltu", "zwey", "etc", "so", "vnd|\\p", "vnd=", "#", "."])


def pairs_of(folder, text):
    (folder / "a.conllu").write_text(text)
    return read_conllu_pairs(folder / "a.conllu", "utf-8")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("MISC FORM ID\r\n_\tvnd\t1\r\n", "MISC FORM ID\r\nNorm=und\tvnd\t1\r\n"),
        ("FORM MISC X:Y\n#\t_\t_\nvnd\tA=b\tvnd\n", "FORM MISC X:Y\n#\t_\t_\nvnd\tA=b|Norm=und\tvnd\n"),
        ("ID FORM\n1\tso\n1.1\tvnd\n2\tvnd\n", "ID FORM MISC\n1\tso\t_\n1.1\tvnd\t_\n2\tvnd\tNorm=und\n"),
    ],
)
def test_conllu_plus_is_known_and_read_by_its_column_line(convert, before, after):
    assert convert("# global.columns = " + before, None) == "# global.columns = " + after


@pytest.mark.parametrize(
    ("document", "message"),
    [("# global.columns = ID LEMMA\n", "line 1: .* FORM"), (PLUS + "1\tvnd\n", "line 2: .* ID FORM MISC")],
)
def test_conllu_plus_must_fit_its_column_line(convert, document, message):
    with pytest.raises(RespellError, match=message):
        convert(document, "conllu")


def test_pairs_from_conllu(tmp_path):
    rows = [
        "1\tvns\tNorm=uns|SpaceAfter=No\n2\t,\t_\n2.1\tnull\t_\n3\teſt\tModernForm=est\n\n# text\n",
        "1-2\tzum\t_\n1\tzu\t_\n2\tdem\t_\n3-4\tvedrollo\t_\n3\tvedrol\tNorm=vedrò\n4\tlo\t_\n\n",
        "1-2\tsoltu\tNorm=sollst du\n1\tsolt\tNorm=x\n2\tdu\t_",
    ]
    assert pairs_of(tmp_path, PLUS + "".join(rows)) == [
        (2, "vns, eſt", "uns, est"),
        (8, "zum vedrollo", "zum vedròlo"),
        (15, "soltu", "sollst du"),
    ]
    with pytest.raises(RespellError, match="no token has Norm="):
        pairs_of(tmp_path, PLUS + "1\tvnd\t_\n")


@given(st.lists(WORDS))
def test_normalized_conllu_reads_back_as_pairs(convert, dictionary, tmp_path_factory, words):
    words = ["vnd", *words]
    document = PLUS + "".join(f"{n}\t{word}\t_\n" for n, word in enumerate(words, 1))
    source = " ".join(words)
    expected = [(2, source, *dictionary().normalize([source]))]
    assert pairs_of(tmp_path_factory.getbasetemp(), convert(document, "conllu")) == expected


def test_vertical_files_have_entities_and_glue(convert, dictionary):
    frame = (
        '<doc\tn="vnd">\n<!-- vnd -->\n&quot;\tP\n<g/>\n{}\t&amp;\n</hi>\n<g />\n,\n{}\n{}\n&vnd;\n</doc>\n{}'
    )
    model = dictionary()
    result = convert(frame.format("l&apos;vnd", "Ge&#x17f;chicht", "etc", "&#115;o"), "vertical", model)
    assert result == frame.format("l&apos;und", "Geschichte", "&lt;&amp;c&gt;", "&#115;o")
    assert model.batches == [["\"l'vnd, Geſchicht etc &vnd;", "so"]]


def test_only_vertical_files_have_entities(tmp_path):
    for name in ("a.vrt", "b.tokens"):
        (tmp_path / name).write_text("<s>\nl&apos;&#251;a\tN\n</s>\n")
    assert list(stream_corpus(tmp_path)) == ["l'ûa", "l&apos;&#251;a"]


@given(
    st.lists(WORDS | st.sampled_from(["&amp;", "&#10;", "&#x76;", "&", "<g/>", "</s>", "\t", "\n", "\r\n"]))
)
def test_identity_on_vertical_files(convert, dictionary, pieces):
    assert convert("".join(pieces), "vertical", dictionary({})) == "".join(pieces)


@given(st.text("ab&<>\"';#", min_size=1))
def test_a_changed_vertical_token_decodes_to_its_result(convert, text):
    assert html.unescape(convert(html.escape("vnd-" + text), "vertical")) == "und-" + text
