import re

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.text.corpus import stream_corpus

# Each WORD is prose, and each `vnd` is not.
DOCUMENTS = [
    "---\nvnd: vnd\n---\nWORD\n\n---\nWORD\n---\n",
    "\ufeff+++\r\nvnd = 1\r\n+++\r\n# WORD {#vnd .vnd}\r\n",
    "```vnd\nvnd\n```\n\n    vnd\n\n- WORD\n\n      vnd\n\n    WORD\n> ~~~\n> vnd\n",
    "~~~\rvnd\r~~~\rWORD\r",
    'WORD `vnd` ``vnd ` vnd`` [WORD](vnd "vnd") ![WORD](<vnd vnd>) [![WORD](vnd)](vnd(vnd))',
    "[WORD][vnd] [vnd] [vnd][] [WORD so] [WORD][vnd 2]\n\n[vnd]: vnd\n  'vnd'\n",
    "<vnd:vnd> <vnd@vnd.de> http://vnd.de/vnd <a href='vnd'>WORD</a> <!-- vnd --> <kbd>vnd</kbd> WORD<br>WORD",
    "<div>\nvnd\n</div>\n\nWORD &amp; &vnd; &#228; WORD&nbsp;WORD \\*WORD\\* é",
    "$vnd$ WORD\n\n$$\nvnd\n$$\n\n$5 WORD $6",
    "WORD[^vnd] WORD[^vnd2]\n\n[^vnd]: WORD\n\n    WORD\n",
    "| WORD | `vnd` |\n|:--|--:|\n|WORD\\|WORD|*WORD*|\n",
    "_WORD_ **WORD** ~~WORD~~ ***WORD*, WORD**  \nWORD\\\nWORD",
    "> [!NOTE]\n> - [x] WORD\n>   WORD\n\n1. WORD\n\nWORD\n: WORD\n",
    "[[vnd]] [[vnd|WORD]] {{< vnd >}} {% vnd %} [@vnd] :vnd: \\vnd{vnd}\n\n::: vnd\nWORD\n:::\n",
]
MARKDOWN = st.lists(
    st.sampled_from(
        [*"\n\n   *_`[]()!<>|\\-#$~:é\r\t", "**", "\n\n", "&amp;", "[^a]", "vnd", "Theil", "T", "h", "eil"]
    )
    | st.sampled_from(["zu", "sammen", "soltu", "Geſchicht", "\n> ", "\n- ", "-\n", "](u)", "<b>"]),
    max_size=30,
).map("".join)


@pytest.mark.parametrize("document", DOCUMENTS)
def test_only_prose_changes(convert, document):
    assert convert(document.replace("WORD", "vnd"), "markdown") == document.replace("WORD", "und")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**V**nd v*n*d Ge&#x17F;chicht", "**U**nd u*n*d Geschichte"),
        ("T*h*eil vnd", "T*h*eil und"),
        ("etc", "\\<\\&c>"),
        ("zu `x` sammen zu\nsammen zu sammen", "zu `x` sammen zu\nsammen zusammen"),
        ("> *vnd Ge-\n> ſchicht* vnd", "> *und Ge-\n> schichte* und"),
    ],
)
def test_words_are_whole_across_marks_and_lines(convert, before, after):
    assert convert(before, "markdown") == after


def test_a_corpus_gets_the_prose(tmp_path):
    text = "---\na: b\n---\n# T*h*eil\n\n[vnd] `code` &amp; [so](url)\n\n    code\n\n[vnd]: url\n"
    (tmp_path / "a.markdown").write_text(text)
    assert " ".join(stream_corpus(tmp_path)).split() == ["Theil", "vnd", "&", "so"]


@given(MARKDOWN | st.text())
def test_identity(convert, dictionary, document):
    assert convert(document, "markdown", dictionary({})) == document


@given(MARKDOWN)
def test_the_rendered_tags_stay(convert, document):
    def tags(text):
        return re.findall(r"</?\w+", pyromark.html(text.replace("\r", "\n")))

    assert tags(convert(document, "markdown")) == tags(document)
