import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from respell.variants.candidates.pairs import pack
from respell.variants.corpus.spellings import Spellings
from respell.variants.features.edits import PLAIN, find_edits


@given(st.lists(st.text("abcéſÿ'\u0303", min_size=1, max_size=7), min_size=2, max_size=2))
def test_edits_are_minimal_and_have_no_direction(words):
    spellings = Spellings([*words, words[0]])
    forth, back = (find_edits(spellings, pack([a], [a + 1])) for a in (0, 1))
    assert len(forth.pair) == Levenshtein.distance(*spellings.letters[:2])
    assert np.array_equal(forth.keys, back.keys)


def test_one_alternation_has_one_key():
    edits = find_edits(Spellings(["huys", "huis", "wit", "wyt", "wat"]), pack([0, 2, 2], [1, 3, 4]))
    first, second, other = edits.keys[:, PLAIN]
    assert first == second != other
