import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.text.corpus import stream_corpus

# Each WORD is text, and each `vnd` is not.
DOCUMENTS = [
    "<!doctype html>\r\n<title>WORD</title><P class=vnd hidden>WORD<br>WORD<img alt='vnd'> WORD</p></p>WORD",
    "<html><script>if (a<b) vnd</script><style>vnd</style><!-- vnd --><pre><code>vnd</code></pre>WORD",
    "<html><ul><li>WORD<li><b>WORD<ul><li>WORD</ul></ul><table><tr><td>WORD<td>WORD</table><hr>WORD",
    "<html>WORD&nbsp;WORD &amp WORD AT&T WORD->WORD a < WORD &vnd; &#1; &eacute; <b><i>WORD</b></i> <svg/>WORD",
    *(
        f"<html><{name}><a href=vnd title='a vnd b'>WORD</a></{name}> WORD"
        for name in ("iframe", "noembed", "noframes", "plaintext", "textarea", "title", "xmp")
    ),
    '<html><p>WORD <a title="a vnd b',
]
HTML = st.sampled_from(
    [*'<>&;/ \r\n"=é', "<p>", "</p>", "<br>", "<b>", "</b>", "<td>", "<!--", "-->", "<script>", "&amp", "vnd"]
)


@pytest.mark.parametrize("document", DOCUMENTS)
def test_only_text_changes(convert, document):
    assert convert(document.replace("WORD", "vnd"), None) == document.replace("WORD", "und")


def test_words_are_whole_across_tags_references_and_lines(convert):
    frame = "<font size=7>{}</font>nd Ge{}<wbr>chicht{} Ge-<br>\n{}"
    result = convert(frame.format("V", "&#383;", "", "ſchicht"), "html")
    assert result == frame.format("U", "s", "e", "schichte")


def test_the_declared_encoding_stays(convert):
    frame = "<meta http-equiv=Content-Type content='text/html; charset=windows-1252'>é {}"
    assert convert(frame.format("&#383;o").encode("cp1252"), "html") == frame.format("&#7777;o").encode(
        "cp1252"
    )


def test_a_corpus_gets_the_text(tmp_path):
    (tmp_path / "a.htm").write_text("<style>x</style><p>T<b>h</b>eil &ucirc;<p>so<section>vnd")
    assert list(stream_corpus(tmp_path)) == ["Theil û", "so", "vnd"]


@given(st.lists(HTML).map("".join))
def test_every_other_byte_stays(convert, document):
    assert convert(document, "html").replace("und", "vnd") == document
