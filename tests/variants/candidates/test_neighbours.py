import numpy as np

from respell.variants.candidates.neighbours import by_edits, by_vector, two_steps_away
from respell.variants.candidates.pairs import pack, union
from respell.variants.corpus.spellings import Spellings


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_equal_vectors_never_find_themselves():
    found = by_vector(unit(np.array([[1.0, 0]] * 3 + [[1, 1]])), 20, 100, 0)
    assert found.neighbours.tolist() == [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]
    assert (found.method, found.recall) == ("exact", 1)


def test_approximate_search_knows_its_recall():
    vectors = unit(np.random.default_rng(0).normal(size=(3000, 8)))
    exact, rough = by_vector(vectors, 10, 10_000, 0), by_vector(vectors, 10, 1000, 0)
    recall = (rough.neighbours[:, :, None] == exact.neighbours[:, None]).any(2).mean()
    assert rough.method == "approximate"
    assert 0.93 < recall < 1
    assert abs(rough.recall - recall) < 0.02


def test_long_lists_find_edits_at_either_end():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bdgklmaeiou"), 10)) for _ in range(3000)]
    changed = [f"z{word[1:]}" for word in words[:50]] + [f"{word[:-1]}z" for word in words[50:100]]
    assert np.isin(pack(range(100), range(3000, 3100)), by_edits(Spellings(words + changed), 6, 1000)).all()


def test_pairs_that_share_a_variant_stay_few_and_the_best_supported_are_kept():
    size = 60
    links = union(pack(0, range(2, size)), pack(1, [58, 59]))
    known = pack([0], [1])
    found = two_steps_away(links, size, known)
    assert len(found) == 5 * size
    assert pack(58, 59) in found
    assert known[0] not in found
