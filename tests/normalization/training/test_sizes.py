import random

import pytest

from respell.commands.train import prepare
from respell.text.pairs import Pair, write_pairs


@pytest.mark.parametrize(
    ("characters", "settings", "members", "copies"),
    [
        (20_000, [], 4, 1),
        (30_000, [], 1, 2),
        (30_000, ["model.network.members=2"], 2, 1),
        (130_000, [], 1, 1),
    ],
)
def test_the_tagger_follows_the_size_of_the_data(characters, settings, members, copies, toy_file, tmp_path):
    chance, words = random.Random(0), ["fun", "sun", "run", "fly", "dry", "far", "sea", "the", "fan"]
    lines = {" ".join(chance.choices(words, k=10)) for _ in range(characters // 39)}
    write_pairs(tmp_path / "pairs.tsv", [Pair(line.replace("u", "v"), line) for line in sorted(lines)])
    files = f"data.train={tmp_path}/pairs.tsv", f"data.valid={toy_file}"
    module, data = prepare(*files, "model.schedule.identity=0.0", *settings)
    assert len(module.model.members) == members
    assert len(data.pairs(0, chance)) == copies * len(lines)
    assert len(data.sizes) == 30


@pytest.mark.parametrize(
    ("model", "words", "length"),
    [
        ("transformer_small", 1, 32),
        ("transformer_small", 10, 42),
        ("transformer_small", 30, 64),
        ("tagger", 10, 200),
    ],
)
def test_a_decoder_reads_as_much_as_its_usual_training_lines_hold(model, words, length, toy_file, tmp_path):
    lines = ["svn " * (words - 1) + f"svn{number}" for number in range(100, 600)] + ["svn " * 50 + "svn"]
    write_pairs(tmp_path / "pairs.tsv", [Pair(line, line.replace("v", "u")) for line in lines])
    module, _ = prepare(f"model={model}", f"data.train={tmp_path}/pairs.tsv", f"data.valid={toy_file}")
    assert module.model.segment_length == length


def test_fine_tuning_on_long_lines_keeps_the_length(toy_transformer, toy_file, tmp_path):
    write_pairs(tmp_path / "pairs.tsv", [Pair("the svn " * 20 + "a", "the sun " * 20 + "a")])
    module, _ = prepare(
        f"init={toy_transformer}", f"data.train={tmp_path}/pairs.tsv", f"data.valid={toy_file}"
    )
    assert module.model.segment_length == 32
