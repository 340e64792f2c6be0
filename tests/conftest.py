import json
import os
import random
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from respell.commands.hydra_support.launch import from_conf
from respell.commands.main import main
from respell.normalization.data.splits import DataSettings
from respell.text.pairs import Pair, write_pairs

TINY = {
    "tagger": "model.network.width=24 model.network.layers=1 model.network.members=1 model.schedule.epochs=5 "
    "model.schedule.learning_rate=0.02 model.schedule.warmup_steps=10",
    "transformer_small": "model=transformer_small model.network.width=48 model.network.feed_forward=96 "
    "model.network.encoder_layers=1 model.network.decoder_layers=1 model.network.dropout=0.0 "
    "model.schedule.epochs=26 model.schedule.learning_rate=0.01 model.schedule.warmup_steps=30",
    "transformer": "model=transformer model.network.width=16 model.network.feed_forward=16 "
    "model.network.encoder_layers=1 model.network.decoder_layers=1 trainer.max_epochs=1",
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Tests of tracking turn it on themselves.
os.environ["WANDB_MODE"] = "disabled"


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


@pytest.fixture(scope="session")
def toy_model(train, tmp_path_factory):
    """The model folder of a tagger that has learned the toy spelling."""
    out = tmp_path_factory.mktemp("toy-run")
    train(out)
    return out / "model"
