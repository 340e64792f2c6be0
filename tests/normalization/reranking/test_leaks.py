"""What a model keeps of its text."""

import pytest
from safetensors.numpy import load_file

import respell
from respell.normalization.reranking.files import stored_words

SECRET = "zebras quietly judge my xylophone because vermilion kites outnumber giraffes"


@pytest.fixture(scope="module")
def with_mono(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mono")
    (folder / "mono.txt").write_text(f"the sun and the sea\n{SECRET}\nthe lady under the tree\n")
    train(folder / "run", f"data.mono={folder / 'mono.txt'}")
    return folder / "run"


def test_a_model_keeps_no_words_in_the_order_of_the_text(with_mono):
    stored = stored_words(load_file(with_mono / "model" / "reranker.safetensors"))
    assert set(SECRET.split()) <= stored["mono"].keys()
    assert all(list(words) == sorted(words) for words in stored.values())


def test_a_parents_text_is_kept_from_the_test_lines(train, with_mono, tmp_path):
    (tmp_path / "test.tsv").write_text(f"{SECRET.replace('u', 'v')}\t{SECRET}\n")
    train(tmp_path / "run", f"init={with_mono}", f"data.test={tmp_path / 'test.tsv'}", "trainer.max_epochs=1")
    before, after = (respell.load(run).reranker.lexicons["mono"] for run in (with_mono, tmp_path / "run"))
    assert before.ngrams.has_seen(SECRET)
    assert not after.ngrams.has_seen(SECRET)
    assert after.ngrams.has_seen("the lady under the tree")
    assert after.words.keys() == before.words.keys() - set(SECRET.split())
    assert after.ngrams.score([" "], [SECRET]) < 1.5 * before.ngrams.score([" "], [SECRET])
