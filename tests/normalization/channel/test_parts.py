from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from respell.normalization.answers.forms import Obeyed, answered
from respell.normalization.channel.alignment import align
from respell.normalization.channel.corpus import Corpus, word_spans
from respell.normalization.channel.counts import Conditional, Weights, Window
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.letters import END, NOTHING
from respell.normalization.channel.lexicon import Lexicon
from respell.normalization.channel.search import search
from respell.normalization.channel.state import from_arrays, to_arrays
from respell.text.frequencies import native_words, word_frequencies

words = st.text("abſé𐌰'", min_size=1, max_size=9)


def spelled(codes):
    return "".join(chr(code) for code in codes if code not in (NOTHING, END))


@given(st.lists(st.tuples(words, words), min_size=1, max_size=8))
def test_an_alignment_spells_both_words_with_the_fewest_edits(pairs):
    columns = align(*zip(*pairs, strict=True), lambda old, modern: old != modern)
    for number, (old, modern) in enumerate(pairs):
        one, other = columns.old[columns.pair == number], columns.modern[columns.pair == number]
        assert (spelled(one), spelled(other)) == (old, modern)
        assert (one != other).sum() == Levenshtein.distance(old, modern)


@given(st.lists(st.tuples(*[st.integers(2, 4)] * 4, st.floats(0, 30)), min_size=1, max_size=30))
def test_the_probabilities_in_any_context_add_up_to_one(rows):
    *window, weights = map(np.array, zip(*rows, strict=True))
    model = Conditional.fit(Window(*window), Weights(weights, weights))
    asked = Window(*(np.full(3, part[0]) for part in window[:3]), np.arange(2, 5))
    assert np.exp(model.log_probability(asked, np.full(3, 1 / 3))).sum() == pytest.approx(1, abs=1e-5)


@given(st.lists(st.lists(st.sampled_from(["en", "En", "de", "daer"]), max_size=5), max_size=5))
def test_a_corpus_counts_words_and_neighbours_across_lines_and_survives_storage(lines):
    stored = to_arrays(Corpus.of_lines(", ".join(line) for line in lines))
    corpus, tokens = from_arrays(Corpus, stored), [word.lower() for line in lines for word in line]
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(tokens)
    assert {(corpus.words[a], corpus.words[b]): n for a, b, n in corpus.bigrams} == Counter(pairwise(tokens))
    assert corpus.capitals.sum() == sum(line.count("En") for line in lines)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("'t Is l’eau, v' hiſho", ["'t", "Is", "l’eau", "v'", "hiſho"]),
        ("'quoted words' dagh-register—ende", ["quoted", "words", "dagh-register", "ende"]),
        ("den 3den A4 & &c", ["den", "&", "c"]),
    ],
)
def test_what_counts_as_a_word(text, found):
    assert [text[start:end] for start, end in word_spans(text)] == found


def test_no_word_is_evidence_for_its_own_edit():
    untrained, weights = Edits.untrained([]), np.array([50.0, 5, 5, 5])
    columns = untrained.align(["ye", "vp", "vs", "vnder"], ["we", "up", "us", "under"])
    edits = Edits.fit(columns, Weights(weights, weights), [])
    own, shared = edits.log_writing(edits.align(["ye", "vp"], ["we", "up"]))
    assert own < np.log(0.01) < np.log(0.2) < shared


def test_the_search_follows_a_habit_into_the_lexicon_and_beyond_it():
    old, modern = (
        ["dẽ", "habẽ", "võ", "mã", "ladẽ", "wõ"] * 3,
        ["den", "haben", "von", "man", "laden", "won"] * 3,
    )
    untrained = Edits.untrained(["ẽ", "õ", "ã", "ũ"])
    edits = Edits.fit(untrained.align(old, modern), Weights(*np.ones((2, len(old)))), untrained.old_letters)
    trie = Lexicon.build({"nun": 0.1, "nur": 0.2}, Corpus.of_counts({})).trie
    known, unknown = search(["nũ", "zõ"], edits, trie)
    assert known[0] == "nun"
    assert unknown[0] == "zon"


def test_a_list_restores_the_letters_that_case_folding_took_from_a_language():
    language = {"gross": 0.01, "dass": 0.02, "ist": 0.03}
    lexicon = Lexicon.build(language, Corpus.of_counts({"groß": 0, "dass": 0}))
    assert lexicon.words == ["ist", "dass", "groß"]
    assert lexicon.frequencies.tolist() == pytest.approx([0.03, 0.02, 0.01])
    assert Lexicon.build(language, Corpus.of_counts({})).priors(["groß", "iſt"]).is_known.tolist() == [
        True,
        False,
    ]


def test_a_letter_that_stands_for_two_does_so_before_any_letter():
    old, modern = (
        ["syn", "myn", "tyd", "wyd", "blyf", "vyf"] * 3,
        ["sijn", "mijn", "tijd", "wijd", "blijf", "vijf"] * 3,
    )
    untrained = Edits.untrained([])
    edits = Edits.fit(untrained.align(old, modern), Weights(*np.ones((2, len(old)))), [])
    assert search(["ryk"], edits, None)[0][0] == "rijk"


def test_quoted_foreign_words_are_left_out_of_a_language_but_loans_and_shared_words_stay():
    dutch = native_words("nl", 200_000)
    assert {"also", "should", "january"} <= word_frequencies("nl").keys() - dutch.keys()
    assert {"der", "des", "is", "water", "computer"} <= dutch.keys()


@pytest.mark.parametrize(
    ("target", "expected"),
    [("Zo, daar en", True), ("Zo, daer en", True), ("Soo, daar en", False), ("Zo, da ar en", False)],
)
def test_a_target_obeys_the_answers_whatever_it_does_to_other_words(target, expected):
    assert Obeyed({"soo": "zo", "en": "en"})("Soo, daer en", target) is expected


def test_an_answer_takes_in_the_signs_up_to_a_space_or_another_word():
    line, answers = "(d'' soo/ende, soo,'t", {"d'": "de", "soo": "zo", "ende": "en"}
    spans = [(line[span.start : span.end], span.text) for span in answered(line, [], answers)]
    assert spans == [("(d''", "(de'"), ("soo/ende,", "zo/en,"), ("soo,", "zo,")]


def test_a_hyphen_does_not_become_an_apostrophe():
    lexicon = Lexicon.build({"self": 0.1, "treason": 0.1, "to'rd": 0.1}, Corpus.of_counts({}))
    assert lexicon.may_stand_for("selfe-treason", "self-treason")
    assert not lexicon.may_stand_for("selfe-treason", "self'treason")
    assert lexicon.may_stand_for("to-rd", "to'rd")
