import io
import re
from html import escape, unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.text.documents.parts import Options, Part, Source
from respell.text.documents.plain import read_plain
from respell.text.documents.wrapping import LONGEST_PASSAGE

SPELLINGS = {
    "eſtonné": "étonné",
    "ESTONNÉ": "ÉTONNÉ",
    "giue": "give",
    "peuteſtre": "peut-être",
    "Sud-Eſt": "Sud-Est",
    "ûnn-a": "unna",
    "vnd": "und",
    "eſ": "est",
    "ye": "i",
    "tres-humble": "très humble",
    "treshumble": "très humble",
    "ha": "ah",
    "hanno": "anno",
    "zu sammen": "zusammen",
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((f"eſ{hyphen}\ntonné vnd", f"é{hyphen}\ntonné und") for hyphen in "-‐¬⸗=„\xad"),
        ("eſ- \t\r\n   tonné\r\n", "é- \t\r\n   tonné\r\n"),
        ("eſ ¬\ntonné", "é ¬\ntonné"),
        ("eſ=\n=tonné", "é=\n=tonné"),
        ('gi- "\n" ue', 'gi- "\n" ve'),
        ("« gi-\n« ue", "« gi-\n« ve"),
        ("ES-\nTONNÉ", "É-\nTONNÉ"),
        ("eſ-\nton-\nné", "é-\nton-\nné"),
        ("eſ-\n\n[12]\n\f\ntonné", "é-\n\n[12]\n\f\ntonné"),
        ("peut-\neſtre", "peut-\nêtre"),
        ("Sud-\nEſt", "Sud-\nEst"),
        ("Sud¬\nEſt", "Sud¬\nEst"),
        ("ûnn-a ûnn-\na", "unna unn-\na"),
        ("tres-humble tres-\nhumble", "très humble très-\nhumble"),
        ("tres-\nhumble", "très-\nhumble"),
        ("eſ⸗\n(12) Vorrede\ntonné", "é⸗\n(12) Vorrede\ntonné"),
        ("eſ⸗\nA ij\n\n Leib vnd Seel.\ntonné vnd", "é⸗\nA ij\n\n Leib und Seel.\ntonné und"),
        ("Sud-\nEſt\nvnd", "Sud-\nEst\nund"),
        ("Sud-\nEſt.\nVor", "Sud-\nEst.\nVor"),
        ("h-\nanno", "a-\nnno"),
        ("y-\ne vnd", "y-\ne und"),
        ("vnd -\nvnd--\nvnd—\nvnd 1-\nvnd", "und -\nund--\nund—\nund 1-\nund"),
        ('"vnd-"\nvnd', '"und-"\nund'),
        ("Ein- vnd Aus\nVor-\nvnd Nach", "Ein- und Aus\nVor-\nund Nach"),
        ("vnd eſ-\n", "und eſ-\n"),
        ("vnd eſ-\n\nVor", "und eſ-\n\nVor"),
    ],
)
def test_a_broken_word_is_normalized_whole(convert, dictionary, before, after):
    assert convert(before, "text", dictionary(SPELLINGS)) == after


@given(
    st.lists(st.sampled_from([*'-¬=\xad"  \n\n\r', "eſ", "tonné", "A", "1", "-\n", "long " * 5])).map("".join)
)
def test_an_identity_model_gives_back_any_wrapping(convert, dictionary, text):
    assert convert(text, "text", dictionary({})) == text


def test_wrapped_prose_is_read_as_it_was_written(convert, dictionary):
    lines = [
        "Sie kamen also am Abend zu",
        "sammen vnd sprachen mitein-",
        "ander.",
        "Das war alles, was es gab.",
    ]
    model = dictionary(SPELLINGS)
    assert convert("\n".join(lines), "text", model) == "\n".join(lines).replace("vnd", "und")
    read = [text for batch in model.batches for text in batch]
    assert read == ["Sie kamen also am Abend zu sammen vnd sprachen miteinander.", lines[-1]]


def test_words_are_joined_beside_a_line_end(convert, dictionary):
    text = "Sie kamen am Abend zu sammen\nzu sammen vnd sprachen mitein-\nander."
    expected = text.replace("zu sammen", "zusammen").replace("vnd", "und")
    assert convert(text, "text", dictionary(SPELLINGS)) == expected
    assert convert(f"<p>{text}</p>", "xml", dictionary(SPELLINGS)) == f"<p>{expected}</p>"


def test_lines_without_broken_words_are_read_alone(convert, dictionary):
    lines = ["Sie kamen also am Abend zu", "sammen vnd sprachen lange -", "", "  vnd so fort "]
    model = dictionary()
    convert("\n".join(lines), "text", model)
    assert model.batches == [lines]


def test_a_pipe_waits_only_after_a_hyphen():
    class Pipe(io.BytesIO):
        def read1(self, size):
            return self.readline()

    pipe = Pipe(b"one\ntw-\no\nthree\n")
    parts = (part for part in read_plain(Source(pipe, ""), Options()) if isinstance(part, Part))
    assert [(part.line, part.text, pipe.tell()) for part in parts] == [
        (1, "one", 4),
        (2, "two", 10),
        (4, "three", 16),
    ]


def test_a_pipe_waits_past_a_running_head():
    class Pipe(io.BytesIO):
        def read1(self, size):
            return self.readline()

    parts = read_plain(Source(Pipe(b"tw-\nPreface.\no\n"), ""), Options())
    assert [part.text for part in parts] == ["two Preface."]


def test_endless_hyphens_are_read_in_bounded_parts(convert, dictionary):
    text, model = ("word " * 30 + "bro-\n") * 5000, dictionary({})
    assert convert(text, "text", model) == text
    assert max(len(text) for batch in model.batches for text in batch) < 3 * LONGEST_PASSAGE


def _page(lines):
    def reading(text):
        return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"

    own = "".join(f"<TextLine id='vnd'>{reading(line)}</TextLine>\n" for line in lines)
    return f"<PcGts><Page><TextRegion>{own}</TextRegion></Page></PcGts>"


def _alto(lines):
    own = ("<SP />".join(f'<String  CONTENT="{word}" WC="1"/>' for word in line.split()) for line in lines)
    return f"<alto><TextBlock><TextLine>{'</TextLine><TextLine>'.join(own)}</TextLine></TextBlock></alto>"


FORMATS = {
    "text": ("text", lambda lines: "".join(f"  {unescape(line)}\r\n" for line in lines)),
    "tei": ("xml", lambda lines: "<TEI><p>" + "\n <lb n='vnd' />".join(lines) + "</p></TEI>"),
    "page": ("xml", _page),
    "alto": ("xml", _alto),
}
WHOLE = {
    "eſtonné": "étonné",
    "vnd": "und",
    "Theil": "Teil",
    "ESTRE": "ÊTRE",
    "hanno": "anno",
    "ſoll": "sollte",
}


@st.composite
def wrapped(draw):
    """Words, and the lines that they were wrapped into."""
    forms = st.builds(
        str.format, st.sampled_from(["{}", "{},", "({})", "{}&"]), st.sampled_from([*WHOLE, "so"])
    )
    words = draw(st.lists(forms, min_size=1, max_size=12))
    hyphen, text = draw(st.sampled_from("-¬⸗=\xad")), ""
    for word in words:
        inner = [at for at in range(1, len(word)) if word[at - 1 : at + 1].isalpha()]
        for at in sorted(draw(st.sets(st.sampled_from(inner), max_size=2)), reverse=True):
            word = f"{word[:at]}{hyphen}\n{word[at:]}"
        text += word + draw(st.sampled_from(" \n"))
    return words, hyphen, escape(text).strip().split("\n")


@pytest.mark.parametrize("name", FORMATS)
@given(wrapped())
def test_wrapping_changes_no_word_and_nothing_else_changes(convert, dictionary, name, example):
    (words, hyphen, lines), (format, write) = example, FORMATS[name]
    model = dictionary(WHOLE)
    before, after = write(lines), convert(write(lines), format, model)
    # With letters and markup taken for what they are, the two files are the same.
    assert re.sub(r"[^\W\d]+", "a", after) == re.sub(r"[^\W\d]+", "a", before)
    assert re.findall(r"<(?!String)[^>]*>", after) == re.findall(r"<(?!String)[^>]*>", before)
    text = unescape(re.sub(r'<String  CONTENT="([^"]*)"[^>]*>|<[^>]*>', r" \1", after))
    assert re.sub(rf"{hyphen}\s+", "", text).split() == model.normalize(words)
