import logging
import os
import shutil
import threading
import warnings

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from respell.variants.arrays import load_arrays
from respell.variants.candidates.pairs import pack, union, unpack
from respell.variants.model.examples import word_disjoint_folds
from respell.variants.model.siamese import Siamese
from respell.variants.model.training import calibrate
from respell.variants.project import Project
from respell.variants.settings import Settings
from respell.variants.workspace.files import CLASSIFIER
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.representations import Representations

LABELS = [("huys", "huijs", "ORT"), ("sy", "sij", "ORT"), ("den", "de", "SEM"), ("hy", "by", "UNREL")]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=40), st.integers(2, 5))
def test_no_word_is_on_both_sides_of_a_fold(rows, count):
    pairs = union(pack(*np.array([(0, 1), *rows]).T))
    for seen, held in word_disjoint_folds(pairs, count):
        assert not set(np.ravel(unpack(pairs[seen]))) & set(np.ravel(unpack(pairs[held])))


def test_folds_test_nearly_every_pair_of_a_chain():
    words = np.random.default_rng(0).permutation(101)
    assert sum(held.sum() for _, held in word_disjoint_folds(pack(words[:-1], words[1:]), 4)) == 97


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, 20_000)
    signs = np.where(random.random(20_000) < expit(logits), 1, -1)
    assert calibrate(2 * logits + 1, signs, np.ones(20_000)) == pytest.approx((0.5, -0.5), abs=0.05)


def test_the_trained_network_is_symmetric(demo):
    demo.run(demo.sheet(*LABELS))
    representations = Representations(demo.path, Settings.load(demo.path))
    network = Siamese.from_arrays(load_arrays(demo.path / CLASSIFIER))
    first, second = unpack(representations.new_cycle().candidates.pairs)
    forth, back = (
        network.probabilities(representations.features.describe(a << 32 | b), representations.vectors)
        for a, b in ((first, second), (second, first))
    )
    assert network.weights().abs().sum() > 0
    assert forth == pytest.approx(back, abs=1e-5)


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    import transformers

    path = tmp_path_factory.mktemp("tiny bert")
    letters = "abcdefghijklmnopqrstuvwxyz'"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    (path / "vocab.txt").write_text("\n".join(pieces))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(path)
    return path


@pytest.mark.parametrize("pretrained", [False, True])
def test_either_encoder_can_be_fine_tuned(demo, tiny_bert, pretrained):
    encoder = [f"encoder.name={tiny_bert}", "classifier.finetune_rate=0.001"] if pretrained else []
    demo.run(demo.sheet(*LABELS), "classifier.finetune=true", *encoder)
    frozen = Representations(demo.path, Settings.load(demo.path)).vectors
    tuned = load_arrays(demo.path / CLASSIFIER)["vectors"]
    assert tuned.shape == frozen.shape == (demo.json("metrics.json")["words"], 16 if pretrained else 96)
    assert 1e-4 < np.abs(tuned - frozen).max() < 1
    assert np.isfinite(PairScores.load(demo.path).probabilities).all()


@pytest.mark.parametrize("finetune", [False, True])
def test_retraining_leaves_the_process_as_it_was(demo, tiny_bert, finetune):
    import transformers

    def state():
        loggers = [logging.getLogger(name) for name in ("", "pytorch_lightning", "transformers")]
        return (
            [(logger.level, *logger.handlers) for logger in loggers],
            (transformers.logging.is_progress_bar_enabled(), list(warnings.filters), dict(os.environ)),
            (torch.get_rng_state().tolist(), torch.get_num_threads(), threading.enumerate()),
        )

    demo.run(demo.sheet(*LABELS), f"encoder.name={tiny_bert}", f"classifier.finetune={finetune}")
    project = Project(demo.path)
    project.answer("rock", "rok", "ORT")
    for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
        timer.join()  # it writes the answer into the result files
    transformers.logging.set_verbosity_warning()
    torch.manual_seed(1)
    before = state()
    project.retrain()
    assert state() == before


def test_unknown_letters_do_not_make_words_alike(folder, tiny_bert, tmp_path):
    (tmp_path / "words.txt").write_text("ſam\nſin\nsam\n")
    folder.run(f"wordlist={tmp_path / 'words.txt'}", f"encoder.name={tiny_bert}", "step=embeddings")
    sam, long_sam, long_sin = Representations(folder.path, Settings.load(folder.path)).vectors
    assert long_sam == pytest.approx(sam, abs=1e-6)
    assert long_sam != pytest.approx(long_sin, abs=1e-3)


def test_an_encoder_without_its_tokenizer_is_refused(demo, tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path / "model", ignore=shutil.ignore_patterns("vocab.txt"))
    assert "cannot load the encoder" in demo.error(f"encoder.name={tmp_path / 'model'}")


def test_the_tutorials_recipe_takes_the_first_tokens_vector(folder, tiny_bert, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    words = [
        "gesaemelyck",
        "gesaementlijck",
        "gesaementlyck",
        "inschelijcx",
        "inschelÿcx",
        "insgelijcx",
        "ja",
    ]
    (tmp_path / "words.txt").write_text("\n".join(words))
    example = [(words[a], words[b], "ORT") for a, b in ((0, 1), (2, 0), (3, 4), (3, 5))]
    sheet = folder.sheet(*example, ("ja", words[0], "UNC"))
    folder.run("experiment=bruges", f"encoder.name={tiny_bert}", f"wordlist={tmp_path / 'words.txt'}", sheet)
    assert folder.json("clusters.json") == {"cluster_1": words[:3], "cluster_2": words[3:6]}

    representations = Representations(folder.path, Settings.load(folder.path))
    with torch.no_grad():
        states = AutoModel.from_pretrained(tiny_bert)(
            **AutoTokenizer.from_pretrained(tiny_bert)(["ja"], return_tensors="pt")
        )
    first = states.last_hidden_state[0, 0].numpy()
    assert representations.vectors[representations.vocabulary.index["ja"]] == pytest.approx(
        first / np.linalg.norm(first), abs=1e-4
    )
