import json
import pickle
import shutil
from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM

import respell
from respell.normalization.models.base import Batch, Request
from respell.normalization.models.batches import pad
from respell.normalization.models.pretrained import Pretrained, PretrainedSettings
from respell.normalization.models.profile import Profile
from respell.normalization.models.search import Hypothesis
from respell.normalization.normalizer import Normalizer
from respell.normalization.storage import save_model
from respell.normalization.training.callbacks import Progress, Resumable
from respell.text.pairs import Pair

ALPHABET = " athesvn.<>/ñæſ▁ꝑ'…\u0303\ufffd"
families = pytest.mark.parametrize("family", ["t5", "byt5", "bart", "bert"])


@pytest.fixture(scope="module")
def untrained(checkpoints):
    @cache
    def build(family, *tags):
        network = PretrainedSettings(100, 0.0, str(checkpoints[family]), 3, 5.0)
        profile = Profile(ALPHABET[:-1], carries_case=True, capitals=1, tags=list(tags), writes_case=True)
        torch.manual_seed(0)
        return Pretrained.for_training(network, profile, [Pair("svn", "sun")], 1, None).eval()

    return build


@pytest.fixture(scope="module")
def tune(train, checkpoints):
    def run(out, *overrides):
        checkpoint = f"model.network.checkpoint={checkpoints['t5']}"
        return train(out, checkpoint, *overrides, model="pretrained")

    return run


@pytest.fixture(scope="module")
def tuned(tune, tmp_path_factory):
    out = tmp_path_factory.mktemp("tuned")
    schedule = [f"model.schedule.{each}" for each in ("epochs=30", "patience=30", "learning_rate=0.01")]
    tune(out, "trainer.max_epochs=30", "model.network.dropout=0.0", "model.rerank=true", *schedule)
    return out / "model"


@families
@settings(max_examples=30)
@given(words=st.lists(st.text(ALPHABET[1:], min_size=1) | st.sampled_from(["</s>", "the"]), min_size=1))
def test_any_text_in_the_alphabet_is_written_exactly(untrained, family, words):
    tokenizer, text = untrained(family).tokenizer, " ".join(words)
    ids = tokenizer.encode(text)
    assert "".join(part for part, _ in tokenizer.spell(ids)) == " " + text
    assert tokenizer.special.isdisjoint(ids)


def test_the_network_gets_its_own_tokens_and_a_missing_capital_as_the_small_letter(untrained):
    tokenizer = untrained("t5").tokenizer
    assert [part for part, _ in tokenizer.spell(tokenizer.encode("the Sea suñ Ñ"))] == [
        *(" the", " ", "S", "e", "a", " ", "s", "u", "ñ", " ", "ñ")
    ]
    assert untrained("byt5").tokenizer.added == ["\ufffd"]


@families
def test_a_stored_model_computes_what_its_checkpoint_does(untrained, checkpoints, family, tmp_path):
    save_model(Normalizer(untrained(family)), tmp_path)
    model = pickle.loads(pickle.dumps(respell.load(tmp_path))).model
    original = AutoModelForSeq2SeqLM.from_pretrained(checkpoints[family])
    inputs = {"input_ids": torch.tensor([[7, 9, 8]]), "decoder_input_ids": torch.tensor([[2, 7]])}
    expected = original(**inputs).logits
    assert torch.allclose(model.network(**inputs).logits[..., : expected.shape[2]], expected, atol=1e-5)
    assert len(list(model.parameters())) == len(list(original.parameters()))
    assert str(checkpoints[family].parent) not in json.dumps(model.vocabulary["network"])


@families
def test_the_search_scores_outputs_as_training_does(untrained, family, monkeypatch):
    model, found = untrained(family, "a", "b"), []
    monkeypatch.setattr(model, "_candidates", lambda segment, own: found.append((segment, own)))
    monkeypatch.setattr(model, "forbidden", torch.zeros_like(model.forbidden))
    monkeypatch.setattr(model.settings, "beam_margin", 50.0)
    model.decode(["a", "ñ a"], Request(tag=1))
    assert [len(hypotheses) for _, hypotheses in found] == [3, 3]
    for segment, hypotheses in found:
        for each in hypotheses:
            target = torch.tensor([each.tokens]) + 1
            loss = model.loss(Batch(pad([model.encode_source(segment)], 20), target, torch.tensor([1])))
            assert -loss.item() == pytest.approx(each.score / len(each.tokens), abs=1e-4)


def test_a_segment_beyond_the_networks_positions_stays(untrained):
    line = "the svn ñæ " * 8 + "sea"
    (analysis,) = Normalizer(untrained("bart")).analyze([line])
    assert analysis.target == line
    assert max(word.confidence for word in analysis.words) < 1e-6


def test_only_letters_that_the_data_changes_can_go(untrained):
    model = untrained("t5")
    outputs = [model.tokenizer.encode(text) for text in ("sun ana", "sun aña")]
    hypotheses = [Hypothesis(0, 0.0, tuple(ids), (-0.1,) * len(ids)) for ids in outputs]
    assert [word[0][0] for word in model._candidates("svn aña", hypotheses)] == ["sun ", "aña"]
    assert [word[0][0] for word in model._candidates("svn aña", hypotheses[:1])] == ["sun ", "aña"]


def test_targets_keep_their_capitals():
    profile = Profile("svnu ", carries_case=True, writes_case=True)
    assert profile.mask_pair(Pair("Svn Ꝑ", "Sun Ꝑ")) == Pair("Svn \ufffd", "Sun \ufffd")


def test_it_learns_and_its_folder_stands_alone(tuned, checkpoints, tmp_path):
    folder = shutil.copytree(tuned, tmp_path / "moved")
    assert str(checkpoints["t5"].parent) not in (folder / "config.json").read_text()
    assert {each.dtype for each in load_file(folder / "weights.safetensors").values()} == {torch.float32}
    normalizer = respell.load(folder)
    assert normalizer.normalize(["the svn", "LADIE", "phvn ☧"]) == ["the sun", "LADY", "fun ☧"]
    assert normalizer.analyze(["svn"])[0].words[0].confidence > 0.5


def test_fine_tuning_it_again_adds_letters_and_keeps_what_it_knew(train, tuned, toy_file, tmp_path):
    pairs = tmp_path / "more.tsv"
    pairs.write_text(toy_file.read_text() + "anna\taña\ta\n" * 5)
    arguments = (f"data.train={pairs}", f"init={tuned}", "model.rerank=false")
    train(tmp_path / "run", *arguments, model="pretrained")
    normalizer = respell.load(tmp_path / "run")
    assert normalizer.model.tokenizer.added == [*respell.load(tuned).model.tokenizer.added, "ñ"]
    assert normalizer.normalize(["the svn"]) == ["the sun"]


def test_it_resumes_exactly(tune, tmp_path, monkeypatch):
    short = ("trainer.max_epochs=2", "data.limit=40")
    tune(tmp_path / "whole", *short)

    def interrupt(self, trainer, *_):
        if trainer.current_epoch == 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Resumable, "SECONDS", 0)
        patch.setattr(Progress, "on_train_batch_end", interrupt)
        tune(tmp_path / "broken", *short)
    epochs = []
    monkeypatch.setattr(
        Progress, "on_train_batch_end", lambda _, trainer, *__: epochs.append(trainer.current_epoch)
    )
    tune(tmp_path / "broken", *short)
    assert set(epochs) == {1}
    whole, broken = (tmp_path / name / "model" / "weights.safetensors" for name in ("whole", "broken"))
    assert whole.read_bytes() == broken.read_bytes()


def test_code_in_a_checkpoint_never_runs(tune, checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["t5"], tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(SystemExit, match=r"cannot load .*custom; give a seq2seq model"):
        tune(tmp_path / "run", f"model.network.checkpoint={folder}")
    assert not (tmp_path / "ran").exists()


def test_a_vocabulary_ratio_is_refused(tune, tmp_path):
    with pytest.raises(SystemExit, match="no tokenizer to learn"):
        tune(tmp_path, "tokenizer.vocab_ratio=2")
