"""A model changes only what its data taught it to change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import respell
from respell.normalization.models.profile import Profile
from respell.text.marks import MARK
from respell.text.pairs import Pair, write_pairs

WORDS = [Pair("vnd das iſt worden", "und das ist worden")] * 100


def admitted(pairs, word, candidate):
    return Profile.measure(WORDS + pairs).admit(word, candidate, False)


@pytest.fixture(scope="module")
def bare(train, toy_pairs, tmp_path_factory):
    """A model of small letters without punctuation, but for a few abbreviations that lose their stop."""
    folder = tmp_path_factory.mktemp("bare")
    pairs = [Pair(pair.source.lower().rstrip("."), pair.target.lower().rstrip(".")) for pair in toy_pairs]
    write_pairs(
        folder / "pairs.tsv", [*pairs, *[Pair(f"the {w}.", f"the {w}") for w in ("sea", "tree", "salt")]]
    )
    train(folder / "run", f"data.train={folder / 'pairs.tsv'}")
    return respell.load(folder / "run")


def test_stops_initials_numerals_and_capitals_stay(bare):
    lines = [
        "The svn and the sea. Vnder the tree.",
        "V. and J.V. Rvle, MDCLXVII, xvii",
        "THE SVN XIV. Ph. Rvle",
    ]
    assert bare.normalize(lines) == [
        "The sun and the sea. Under the tree.",
        "V. and J.V. Rule, MDCLXVII, xvii",
        "THE SUN XIV. Ph. Rule",
    ]


PIECES = ["svn", "the", "sea", "tree", "salt", "ph", "V", "12", *".,;!?()«» ", "... ", "\u2329"]


@given(st.lists(st.sampled_from(PIECES)))
def test_punctuation_and_digits_stay(bare, pieces):
    line = "".join(pieces)
    assert MARK.findall(bare.normalize([line])[0]) == MARK.findall(line)


def test_print_forms_that_the_model_never_saw_are_plain_letters(bare):
    assert bare.normalize(["the ſvn", "ſalt ﬂie", "dvﬆ vndeꝛ"]) == ["the sun", "salt fly", "dust under"]


@pytest.mark.parametrize(
    ("pairs", "word", "candidate", "result"),
    [
        ([Pair("lib.", "lib")] * 3, "worden. ", "worden", "worden. "),
        ([], "(vnd), ", "und ", "(und), "),
        ([], "vnd ", "und, ", "und "),
        ([], "iſt\ufffds ", "ist\ufffd ", None),
        ([], "vnd. ", "und.", "und. "),
        ([], "v.a", "ua", None),
        ([Pair("dioſc.", "dioscorides")] * 5, "Dioſc. ", "dioscorides ", "Dioscorides "),
        ([Pair("atq; eſt; vir;", "atque est; vir;")] * 9, "(Atq;) ", "(atque) ", "(Atque) "),
        ([Pair("atq; eſt; vir;", "atque est; vir;")] * 9, "vir; ", "vir ", "vir; "),
        ([Pair("da3 1363 33", "daz 1363 33")] * 9, "wa3 ", "waz ", "waz "),
        ([Pair("iſt/", "ist,")] * 9, "vnd/ ", "und, ", "und, "),
        ([Pair("iſt.", "ist")] * 9, "vnd. ", "und ", "und "),
    ],
)
def test_marks_change_only_where_the_data_changes_them(pairs, word, candidate, result):
    assert admitted(pairs, word, candidate) == result


def test_words_that_look_like_numerals_are_left_to_a_model_that_knows_them():
    profile = Profile.measure([*WORDS, Pair("di vi dix", "dî vi dix"), *[Pair("di vi dix", "di vi dix")] * 2])
    assert profile.mask_input("di dix vi xvi DV V.") == (
        "di dix vi \ufffd\ufffd\ufffd \ufffd\ufffd \ufffd\ufffd",
        list("xviDVV."),
    )


def test_a_long_line_without_spaces_may_change_as_densely_as_the_data():
    old, new = "體國語ですゐる學校", "体国語ですいる学校"
    assert Profile.measure([Pair(old, new)]).admit(old * 20, new * 20, False) == new * 20
    assert Profile.measure([Pair(old, new)]).admit(old * 20, new * 9, False) is None


@pytest.mark.parametrize(("joined", "piece"), [(3, "tard "), (30, "tard")])
def test_a_space_before_punctuation_goes_only_if_it_mostly_does_in_the_data(joined, piece):
    pairs = [Pair("tard ; et", "tard ; et")] * 10 + [Pair("tard ; et", "tard; et")] * joined
    words = [[("trop ", 0.0)], [("tard", 0.0)], [(";", 0.0)]]
    assert Profile.measure(pairs).guards.kept_apart("trop tard ;", words)[1] == [(piece, 0.0)]


@pytest.mark.parametrize(("words", "result"), [(1_000, "das"), (50_000, "<das>")])
def test_a_sign_that_large_data_drops_a_few_times_stays(words, result):
    pairs = [Pair("<das>", "das")] * 3 + [Pair("und das ist so", "und das ist so")] * (words // 4)
    assert (admitted(pairs, "<das>", "das") or "<das>") == result


@pytest.mark.parametrize(
    ("word", "candidate", "result"),
    [
        ("arm'd", "armed", "armed"),
        ("wee'll", "we'll", "we'll"),
        ("can't", "canet", None),
        ("I'le", "j'le", None),
        ("we'll", "we'l", None),
        ("Kings'", "king'se", None),
        ("mother-in-lawe", "mother inlaw", "mother-in-law"),
        ("to-morrow", "tomorrow", "tomorrow"),
        ("VVho", "who", "Who"),
        ("VVhat", "what", "What"),
    ],
)
def test_data_with_few_elisions_and_compounds_teaches_only_its_own(word, candidate, result):
    pairs = [Pair("lou'd", "loved"), Pair("to-day", "today")] * 20 + [Pair("free-will", "free will")]
    assert admitted(pairs, word, candidate) == result


def test_data_with_many_elisions_and_compounds_leaves_them_to_the_network():
    kept = [f"{a}'{b}ou {a}ou-{b}" for a in "cdjlmnstvz" for b in "aeiou"]
    pairs = [Pair(text, text) for text in kept] + [Pair("d'auantage tres-bon", "davantage tres bon")] * 9
    assert admitted(pairs, "qu'elle", "quelle") == "quelle"
    assert admitted(pairs, "tres-mal", "tres mal") == "tres mal"


def test_a_few_corrections_leave_a_long_s_a_plain_letter():
    parent = Profile.measure([Pair("the first son said so", "the first son said so")] * 9)
    tuned = Profile.measure([correction := Pair("the firſt ſon ſaid", "the first son said")], start=parent)
    assert tuned.mask_input("ſo") == ("so", [])
    assert tuned.mask_pair(correction).source == "the first son said"


def test_an_opening_apostrophe_goes_only_if_it_does_in_the_data():
    elided = [Pair("lou'd", "loved")] * 20
    assert admitted(elided, "arm'd", "armed") == "armed"
    assert admitted(elided, "('tis", "(etis") is None
    assert admitted([*elided, *[Pair("'t", "het")] * 5], "'t", "het") == "het"
