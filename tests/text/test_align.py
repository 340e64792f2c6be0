from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from respell.text.align import LearnedAligner, align_characters, align_words, spaced_words, word_pieces
from respell.text.case import carry_case
from respell.text.folding import base, lower
from respell.text.segments import cut, cut_pair, cut_words

lines = st.lists(st.text("abAéſİß-.'\u0303", min_size=1, max_size=7), min_size=1, max_size=12).map(" ".join)


@given(st.text())
def test_folding_keeps_the_length(text):
    assert len(lower(text)) == len(base(text)) == len(text)


@given(st.text(min_size=1), st.text())
def test_character_edits_join_to_the_target(source, target):
    edits = align_characters(source, target)
    assert len(edits) == len(source)
    assert "".join(edits) == target


@given(lines, lines)
def test_word_alignments_cover_both_texts(source, target):
    sources, targets = zip(*align_words(source, target), strict=True)
    assert (" ".join(sources), " ".join(targets)) == (source, target)
    pieces = word_pieces(source, target)
    assert len(pieces) == len(spaced_words(source))
    assert "".join(pieces) == target


@given(st.lists(st.tuples(lines, lines), max_size=4), lines, lines)
def test_the_learned_aligner_covers_pairs_that_it_never_saw(pairs, source, target):
    edits = LearnedAligner(pairs)(source, target)
    assert len(edits) == len(source)
    assert "".join(edits) == target


def test_the_learned_aligner_describes_one_change_one_way():
    pairs = [
        ("xat", "ksat"),
        ("axe", "akse"),
        ("tax", "taks"),
        ("ox", "oks"),
        ("xi", "ksi"),
        ("tote", "tote"),
    ]
    align = LearnedAligner(pairs)
    assert {align(source, target)[source.index("x")] for source, target in pairs[:5]} == {"ks"}


def test_joins_and_splits_stay_with_their_words():
    assert word_pieces("da o mâ eppû", "da-o mâ e pû") == ["da-", "o ", "mâ ", "e pû"]


@pytest.mark.parametrize("divide", [cut, partial(cut_words, is_abbreviation=str.isupper)])
@given(text=lines, limit=st.integers(2, 20))
def test_cuts_lose_nothing_and_keep_the_limit(divide, text, limit):
    segments = list(divide(text, limit))
    assert "".join(segment + gap for segment, gap in segments) == text
    assert all(0 < len(segment) <= limit and segment == segment.strip() for segment, _ in segments)


def test_a_cut_prefers_punctuation():
    assert next(cut("one two three, da o mâ grande", 20)) == ("one two three,", " ")


@given(lines, lines, st.integers(4, 30))
def test_cut_pairs_join_to_the_pair(source, target, limit):
    sources, targets = zip(*cut_pair(source, target, limit), strict=True)
    assert (" ".join(sources), " ".join(targets)) == (source, target)


@pytest.mark.parametrize(
    ("source", "spelled", "expected"),
    [
        ("Chì", "chi", "Chi"),
        ("Ki", "chi", "Chi"),
        ("Ha", "à", "À"),
        ("VNTO", "unto", "UNTO"),
        ("l'È", "l'é", "l'É"),
        ("d'Ystoria", "d'historia", "d'Historia"),
        ("McDonalde", "mcdonald", "McDonald"),
        ("Ä", "a-a", "A-a"),
        ("«Ûn", "«un", "«Un"),
    ],
)
def test_capitals_carry_over(source, spelled, expected):
    assert carry_case(source, spelled) == expected
