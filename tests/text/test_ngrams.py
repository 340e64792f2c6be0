import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from respell.text.hashing import SortedKeys
from respell.text.ngrams import Level, NgramModel

keys = st.integers(0, 2**32 - 1) | st.integers(0, 20)


@given(st.sets(keys, min_size=1), st.lists(keys))
def test_sorted_keys_finds_what_is_there(known, others):
    table, wanted = np.array(sorted(known), np.uint32), np.array([*known, *others], np.uint32)
    slots, found = SortedKeys(table).find(wanted)
    assert found.tolist() == [key in known for key in wanted.tolist()]
    assert table[slots[found]].tolist() == wanted[found].tolist()


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_rounded_model_is_packed_exactly(lines):
    model = NgramModel.train(lines)
    for exact, level in zip(model.levels, model.rounded().levels, strict=True):
        assert all(map(np.array_equal, Level.unpack(list(level.packed())), level, strict=True))
        assert np.abs(level.scores - exact.scores).max() < 0.3
