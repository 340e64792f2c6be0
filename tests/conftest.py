import gc
import json
import os
import random
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from respell.commands.hydra_support.launch import from_conf
from respell.commands.main import main
from respell.normalization.data.splits import DataSettings
from respell.normalization.training import languages
from respell.text.pairs import Pair, write_pairs

TINY = {
    "tagger": "model.network.width=24 model.network.layers=1 model.network.members=1 model.schedule.epochs=5 "
    "model.schedule.learning_rate=0.02 model.schedule.warmup_steps=10",
    "transformer_small": "model=transformer_small model.network.width=48 model.network.feed_forward=96 "
    "model.network.encoder_layers=1 model.network.decoder_layers=1 model.network.dropout=0.0 "
    "model.schedule.epochs=26 model.schedule.learning_rate=0.01 model.schedule.warmup_steps=30",
    "transformer": "model=transformer model.network.width=16 model.network.feed_forward=16 "
    "model.network.encoder_layers=1 model.network.decoder_layers=1 trainer.max_epochs=1",
    "pretrained": "model=pretrained model.network.beam=2 trainer.max_epochs=1",
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Each full collection goes over all of torch's objects.
gc.set_threshold(50_000)

# Tests of tracking turn it on themselves.
os.environ["WANDB_MODE"] = "disabled"


@pytest.fixture(scope="session", autouse=True)
def _languages_learned_once():
    """It is half of a tiny training's time, and most tests train on the same text."""
    learn, learned = languages.learn_language, {}

    def remembered(*words):
        if (key := json.dumps(words)) not in learned:
            learned[key] = learn(*words)
        return learned[key]

    with patch.object(languages, "learn_language", remembered):
        yield


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("RESPELL_DATA", "")).resolve()
    if not (folder / "ligurian").is_dir():
        pytest.skip("RESPELL_DATA does not hold the real data sets")
    return folder


@pytest.fixture(scope="session")
def data_settings():
    """Make the default data settings, with changes."""
    return partial(replace, from_conf(DataSettings, "data"))


@pytest.fixture(scope="session")
def toy_pairs():
    """Lines in an invented old spelling, which writes `v` for `u`, `ph` for `f` and `ie` for a final `y`."""
    generator = random.Random(0)
    words = "fun sun run fly dry far tree turn fury salt sea a the fan lady under dust left easy rule and"
    pairs = []
    for number in range(240):
        target = " ".join(generator.choices(words.split(), k=generator.randint(1, 6)))
        source = re.sub(r"y\b", "ie", target).replace("u", "v").replace("f", "ph")
        if number % 3 == 0:
            source, target = source.capitalize() + ".", target.capitalize() + "."
        pairs.append(Pair(source, target, "ab"[number % 2]))
    return pairs


@pytest.fixture(scope="session")
def toy_file(toy_pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "pairs.tsv"
    write_pairs(path, toy_pairs)
    return path


@pytest.fixture(scope="session")
def train(toy_file):
    """Train a tiny model on the toy pairs, in this process, and return its metrics."""

    def run(out, *overrides, model="tagger"):
        tiny = TINY[model].split()
        if any(re.match("data.synthetic=|backnormalize=|experiment=best", each) for each in overrides):
            tiny = [each for each in tiny if not each.startswith("model.schedule.epochs=")]
        main(["train", f"data.train={toy_file}", *tiny, f"out={out}", *overrides])
        return json.loads((out / "metrics.json").read_text())

    run.arguments = [f"data.train={toy_file}", *TINY["tagger"].split()]
    return run


@pytest.fixture
def interrupted():
    """A block whose training gets Ctrl+C in its third epoch. It saves a checkpoint after each epoch."""

    def interrupt(self, trainer, *_):
        if trainer.current_epoch == 2:
            raise KeyboardInterrupt

    @contextmanager
    def block():
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="130"):
            patch.setattr("respell.normalization.training.callbacks.Resumable.SECONDS", 0)
            patch.setattr("respell.normalization.training.callbacks.Progress.on_train_batch_end", interrupt)
            yield

    return block


@pytest.fixture(scope="session")
def toy_model(train, tmp_path_factory):
    """The model folder of a tagger that has learned the toy spelling."""
    out = tmp_path_factory.mktemp("toy-run")
    train(out)
    return out / "model"


@pytest.fixture(scope="session")
def first_unpaired_run(tmp_path_factory):
    """A channel model's run on a model-written language, whose old spelling has `v` for `u` and `ph` for `f`."""
    folder, generator = tmp_path_factory.mktemp("unpaired"), random.Random(0)
    syllables = [consonant + vowel for consonant in "bfgklnrst" for vowel in "aeiou"]
    words = list(dict.fromkeys("".join(generator.choices(syllables, k=2 + n % 2)) for n in range(1400)))
    counts = [20_000 // rank for rank in range(5, len(words) + 5)]
    (folder / "modern.tsv").write_text("".join(map("{}\t{}\n".format, words, counts, strict=False)))
    lines = (" ".join(generator.choices(words, counts, k=8)) for _ in range(300))
    old = (line.replace("u", "v").replace("f", "ph").capitalize() + ".\n" for line in lines)
    (folder / "old.txt").write_text("".join(old) + "Ende vi =bada <b>ende</b> ghy d’ander.\n" * 3)
    data = [f"data.corpus={folder / 'old.txt'}", f"data.mono={folder / 'modern.tsv'}"]
    main(["train", *data, f"out={folder / 'mine'}"])
    return folder / "mine"


@pytest.fixture
def unpaired_run(first_unpaired_run, tmp_path):
    """A copy, with `old.txt` and `modern.tsv` beside it."""
    return shutil.copytree(first_unpaired_run.parent, tmp_path / "unpaired") / "mine"


@pytest.fixture(scope="session")
def toy_transformer(train, tmp_path_factory):
    """The same of a small transformer."""
    train(out := tmp_path_factory.mktemp("toy-transformer"), model="transformer_small")
    return out / "model"


@pytest.fixture(scope="session")
def checkpoints(toy_pairs, tmp_path_factory):
    """Folders of tiny Hugging Face seq2seq models with random weights, by family."""
    import torch
    import transformers as hf
    from tokenizers.pre_tokenizers import ByteLevel

    words = sorted({word.lower().strip(".") for pair in toy_pairs for word in " ".join(pair[:2]).split()})
    letters = [*"abcdefghijklmnopqrstuvwxyzTS.<>/"]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *letters, *(f"▁{word}" for word in words)]
    bytes_ = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet()), "Ġt"]
    parts = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters[:26], *(f"##{c}" for c in letters[:26])]
    tokenizers = {
        "t5": hf.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0),
        "byt5": hf.ByT5Tokenizer(),
        "bart": hf.RobertaTokenizer({token: n for n, token in enumerate(bytes_)}, [("Ġ", "t")]),
        "bert": hf.BertTokenizer({token: n for n, token in enumerate(parts)}),
    }
    t5 = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    sizes = {"layers": 1, "ffn_dim": 16, "attention_heads": 1}
    bart = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
    bert = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    configs = {
        "t5": hf.T5Config(vocab_size=len(pieces), **t5),
        "byt5": hf.T5Config(vocab_size=384, tie_word_embeddings=False, feed_forward_proj="gated-gelu", **t5),
        "bart": hf.BartConfig(vocab_size=len(bytes_), max_position_embeddings=48, d_model=16, **bart),
        "bert": hf.EncoderDecoderConfig.from_encoder_decoder_configs(
            hf.BertConfig(vocab_size=len(parts), **bert),
            hf.BertConfig(vocab_size=len(parts), **bert),
            decoder_start_token_id=2,
        ),
    }
    folders = {name: tmp_path_factory.mktemp(name, numbered=False) for name in configs}
    for name, config in configs.items():
        torch.manual_seed(0)
        network = hf.AutoModelForSeq2SeqLM.from_config(config)
        if name == "byt5":  # the published model has an output layer of its own
            network.lm_head.weight = torch.nn.Parameter(torch.randn(384, 32) / 6)
        network.save_pretrained(folders[name])
        tokenizers[name].save_pretrained(folders[name])
    return folders
