import json

import pytest

from respell.commands.main import main
from respell.normalization.training.backnormalization import synthetic_passes
from respell.normalization.training.datamodule import PairsDataModule
from respell.text.pairs import read_pairs, write_pairs

HELD_OUT = "the lady and the salt sea"


@pytest.fixture(scope="module")
def data(toy_pairs, tmp_path_factory):
    """Two collections: `a` in the toy spelling, and `b`, which writes `u` as `oo` half of the time."""
    folder = tmp_path_factory.mktemp("data")
    pairs = [
        pair
        if pair.tag == "a"
        else pair._replace(source=pair.target.replace("u", "oo" if number % 4 == 1 else "u"))
        for number, pair in enumerate(toy_pairs)
    ]
    write_pairs(folder / "train.tsv", pairs)
    (folder / "valid.tsv").write_text(f"the ladie and the salt sea\t{HELD_OUT}\ta\n")
    mono = [f"the sun {pair.target.lower()}" for pair in toy_pairs] * 2
    (folder / "mono.txt").write_text("\n".join([HELD_OUT, f"so {HELD_OUT}.", *mono]))
    return [
        f"data.train={folder}/train.tsv",
        f"data.valid={folder}/valid.tsv",
        f"data.mono={folder}/mono.txt",
    ]


@pytest.fixture
def backnormalize(train, data):
    def run(out, *overrides):
        main(["backnormalize", *train.arguments, *data, "model.schedule.epochs=20", f"out={out}", *overrides])
        return [[pair for file in files for pair in read_pairs(file)] for files in synthetic_passes([out])]

    return run


def test_the_papers_method_respells_all_the_text_for_each_source(backnormalize, tmp_path):
    (pairs,) = backnormalize(tmp_path, "backnormalize=beam", "backnormalize.sentences=50")
    assert [pair.tag for pair in pairs] == ["a"] * 50 + ["b"] * 50
    assert all(pair.source.startswith("the svn ") for pair in pairs[:50])
    assert len(list((tmp_path / "reverse").iterdir())) == 2


def test_a_tagged_model_samples_afresh_and_resumes(backnormalize, tmp_path):
    first, second = passes = backnormalize(tmp_path, "backnormalize.passes=2")
    assert {pair[:2] for pair in first} != {pair[:2] for pair in second}
    assert not any(HELD_OUT in pair.target for pair in first + second)
    starts = {
        tag: [p.source.split()[1] for p in first if p.tag == tag and p.target.startswith("the sun")]
        for tag in "ab"
    }
    assert starts["a"].count("svn") > 0.8 * len(starts["a"])
    assert min(starts["b"].count("sun"), starts["b"].count("soon")) > 0.2 * len(starts["b"])

    kept, lost = (files[0] for files in synthetic_passes([tmp_path]))
    written = kept.stat().st_mtime_ns
    lost.unlink()
    with pytest.raises(Exception, match="missing"):
        synthetic_passes([tmp_path])
    assert backnormalize(tmp_path, "backnormalize.passes=2") == passes
    assert kept.stat().st_mtime_ns == written


def test_real_pairs_are_upsampled_to_match_synthetic_ones(train, toy_pairs, tmp_path, monkeypatch):
    modules = []
    monkeypatch.setattr(PairsDataModule, "setup", lambda self, stage: modules.append(self))
    write_pairs(tmp_path / "synthetic.tsv", toy_pairs * 3)
    train(tmp_path / "run", f"data.synthetic={tmp_path}/synthetic.tsv", "trainer.max_epochs=1")
    assert modules[0].upsample == 3


def test_a_transformer_back_normalizes_too(train, data, tmp_path):
    tiny = "model.network.width=16 model.network.feed_forward=16 trainer.max_epochs=1 backnormalize.passes=1"
    main(["backnormalize", "model=transformer_small", *tiny.split(), *data, f"out={tmp_path}"])
    assert {pair.tag for pair in read_pairs(synthetic_passes([tmp_path])[0][0])} == {"a", "b"}


@pytest.mark.parametrize("with_mono", [True, False])
def test_the_best_recipe_runs_on_any_data(train, data, tmp_path, with_mono):
    tiny = "reverse.network.width=16 reverse.network.members=1 backnormalize.passes=2 trainer.max_epochs=4"
    metrics = train(tmp_path, "experiment=best", *tiny.split(), *data[: 2 + with_mono])
    assert metrics["valid"]["cer"] < metrics["valid"]["copy_cer"]
    assert len(json.loads((tmp_path / "synthetic" / "synthetic.json").read_text())["files"]) == 2


def test_held_out_lines_do_not_come_back_through_synthetic_pairs(
    train, data, toy_pairs, tmp_path, monkeypatch
):
    modules = []
    monkeypatch.setattr(PairsDataModule, "setup", lambda self, stage: modules.append(self))
    (tmp_path / "synthetic.tsv").write_text(
        f"the ladie and the salt sea\t{HELD_OUT}\nthe svn rvn\tthe sun run\n"
    )
    train(tmp_path / "run", *data[:2], f"data.synthetic={tmp_path}/synthetic.tsv", "trainer.max_epochs=1")
    assert [pair.target for pair in modules[0].read_pass(0)] == ["the sun run"]


def test_reverse_models_that_saw_the_held_out_lines_are_refused(backnormalize, train, data, tmp_path):
    backnormalize(tmp_path / "pairs", "backnormalize.passes=1", "trainer.max_epochs=1")
    with pytest.raises(SystemExit, match="validation or test pairs"):
        train(tmp_path / "run", data[0], f"data.synthetic={tmp_path / 'pairs'}")
