import subprocess
import sys

import numpy as np
import pytest

from respell.variants.candidates.neighbours import by_edits, two_steps_away
from respell.variants.candidates.pairs import pack, union
from respell.variants.candidates.vectors import by_vector
from respell.variants.corpus.spellings import Spellings


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_equal_vectors_never_find_themselves():
    found = by_vector(unit(np.array([[1.0, 0]] * 3 + [[1, 1]])), 20, 100, 0, "cpu")
    assert found.neighbours.tolist() == [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]
    assert (found.method, found.recall) == ("exact", 1)


def test_approximate_search_knows_its_recall():
    vectors = unit(np.random.default_rng(0).normal(size=(3000, 8)))
    exact, rough = by_vector(vectors, 10, 10_000, 0, "cpu"), by_vector(vectors, 10, 1000, 0, "cpu")
    recall = (rough.neighbours[:, :, None] == exact.neighbours[:, None]).any(2).mean()
    assert rough.method == "approximate"
    assert 0.93 < recall < 1
    assert abs(rough.recall - recall) < 0.02


@pytest.mark.parametrize(
    ("device", "on_gpu"), [("cpu", False), ("mps", False), ("auto", True), ("cuda", True)]
)
def test_the_device_decides_whether_a_gpu_searches(monkeypatch, device, on_gpu):
    monkeypatch.setattr("respell.variants.candidates.vectors.APART", False)
    monkeypatch.setattr("faiss.get_num_gpus", lambda: 1)
    monkeypatch.setattr("faiss.index_cpu_to_all_gpus", lambda index: index)
    assert ("GPU" in by_vector(np.eye(3), 2, 100, 0, device).method) == on_gpu


def test_a_search_apart_finds_the_same_and_keeps_faiss_from_torch():
    code = """
import sys, numpy
from respell.variants.candidates import vectors
assert "torch" not in sys.modules
import respell.variants.project
arguments = numpy.random.default_rng(0).normal(size=(300, 8)), 5, 100, 0, "cpu"
vectors.APART = True
apart = vectors.by_vector(*arguments)
assert "faiss" not in sys.modules
vectors.APART = sys.platform == "darwin"
numpy.testing.assert_equal(apart, vectors.by_vector(*arguments))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_long_lists_find_edits_at_either_end():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bdgklmaeiou"), 10)) for _ in range(3000)]
    changed = [f"z{word[1:]}" for word in words[:50]] + [f"{word[:-1]}z" for word in words[50:100]]
    assert np.isin(pack(range(100), range(3000, 3100)), by_edits(Spellings(words + changed), 6, 1000)).all()


def test_pairs_that_share_a_variant_stay_few_and_the_best_supported_are_kept():
    size = 60
    links = union(pack(0, range(2, size)), pack(1, [58, 59]))
    known = pack([0], [1])
    found = two_steps_away(links, size, known, 5)
    assert len(found) == 5 * size
    assert pack(58, 59) in found
    assert known[0] not in found
