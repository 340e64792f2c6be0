"""The three experiments and their report, end to end on a toy language."""

import csv
import json
import shutil
from statistics import fmean, stdev

import pytest
from rapidfuzz.distance import Levenshtein

from respell.commands.main import main

MODEL = "transformer_small"
NETWORK = {"width": 16, "feed_forward": 16, "encoder_layers": 1, "decoder_layers": 1, "beam": 1}
SOURCES, RATIOS, SEEDS = ("a", "b", "joint"), (1.5, 2), (0, 1)


def table(report, name):
    with (report / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def score(run, part="valid"):
    return json.loads((run / "metrics.json").read_text())[part]["cer_bytes"]


def seeds_of(paper, source, ratio):
    return [paper / MODEL / f"source={source},vocab_ratio={ratio},seed={seed}" for seed in SEEDS]


def chosen(paper, source):
    return min(RATIOS, key=lambda ratio: fmean(map(score, seeds_of(paper, source, ratio))))


@pytest.fixture(scope="module")
def common(toy_data):
    network = (f"model.network.{key}={value}" for key, value in NETWORK.items())
    return [
        "train",
        *toy_data,
        f"model={MODEL}",
        *network,
        "trainer.max_epochs=1",
        "model.schedule.batch_size=30",
    ]


@pytest.fixture(scope="module")
def paper(common, tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    arguments = [*common, "data.source=a,b,joint", f"out={out}"]
    main([*arguments, "experiment=figure2", "seed=0,1", "tokenizer.vocab_ratio=1.5,2"])
    reverse = ["model@reverse=tagger", "reverse.network.width=16", "reverse.network.members=1"]
    main([*arguments, *reverse, "experiment=table2", "seed=0"])
    main(["report", str(out)])
    return out


def test_table1_takes_up_figure2s_runs(paper, common, capsys):
    main([*common, "experiment=table1", "data.source=a,b,joint", "seed=0,1", f"out={paper}"])
    output = capsys.readouterr()
    assert "0 finished, 6 skipped" in output.out
    for source in SOURCES:
        assert f"skipped: {MODEL}/source={source},vocab_ratio={chosen(paper, source)},seed=1" in output.err


@pytest.mark.parametrize("named", [True, False])
def test_the_ratio_comes_from_a_named_folder_or_is_1(paper, common, tmp_path, named):
    ratios = [f"ratios={paper / MODEL}"] if named else []
    main([*common, "experiment=table1", "data.source=a", "seed=0", *ratios, f"out={tmp_path}"])
    [run] = (tmp_path / MODEL).iterdir()
    assert json.loads((run / "run.json").read_text())["config"]["tokenizer"]["vocab_ratio"] == (
        chosen(paper, "a") if named else 1
    )


def test_a_named_folder_without_runs_is_refused(common, tmp_path):
    with pytest.raises(
        SystemExit, match=r"^respell train: ratios: \S+ holds no finished run with data.source=a$"
    ):
        main([*common, "experiment=table1", "data.source=a", f"ratios={tmp_path}/typo", f"out={tmp_path}"])


def test_table2_trains_one_reverse_model_a_source_and_keeps_the_ratio(paper):
    assert len(list(paper.rglob("reverse*/model"))) == 2
    assert {run.name for run in (paper / MODEL).glob("*sentences*")} == {
        f"source={source},sentences={size},vocab_ratio={chosen(paper, source)},seed=0"
        for source in SOURCES
        for size in (3700, 6700)
    }
    rows = {row["Method"]: row for row in table(paper / "report", "table2")}
    assert list(rows) == ["Specific+BN", "Joint+BN", "Specific+BN'", "Joint+BN'"]
    [run] = (paper / MODEL).glob("source=joint,sentences=6700*")
    assert float(rows["Joint+BN'"]["Joint"]) == pytest.approx(score(run, "test"), abs=1e-4)


def test_figure2_gives_mean_and_standard_error(paper):
    rows = {(row["Source"], float(row["Ratio"])): row for row in table(paper / "report", "figure2")}
    for source in SOURCES:
        assert rows[source, 1.25]["Mean"] == "not run"
        assert rows[source, chosen(paper, source)]["Choice"] == "chosen"
        for ratio in RATIOS:
            scores = [score(run) for run in seeds_of(paper, source, ratio)]
            found = [float(rows[source, ratio][column]) for column in ("Mean", "Standard error")]
            assert found == pytest.approx([fmean(scores), stdev(scores) / 2**0.5], abs=1e-4)
    assert (paper / "report" / "figure2.png").read_bytes().startswith(b"\x89PNG")


def test_table1_holds_the_test_scores_of_the_best_seeds(paper):
    best = {source: min(seeds_of(paper, source, chosen(paper, source)), key=score) for source in SOURCES}
    rows = {row["Method"]: row for row in table(paper / "report", "table1")}
    lines = [
        line for tag in "ab" for line in json.loads((best[tag] / "test" / "predictions.json").read_text())
    ]

    def pooled(column):
        errors = sum(Levenshtein.distance(line[column], line["reference"]) for line in lines)
        return 100 * errors / sum(len(line["reference"]) for line in lines)

    found = [rows["Specific"]["a"], rows["Specific"]["Joint"], rows["Joint"]["Joint"], rows["Copy"]["Joint"]]
    expected = [
        score(best["a"], "test"),
        pooled("prediction"),
        score(best["joint"], "test"),
        pooled("source"),
    ]
    assert list(map(float, found)) == pytest.approx(expected, abs=1e-4)


def test_a_partial_sweep_of_small_files_is_reported(paper, tmp_path):
    moved = tmp_path / "moved"
    shutil.copytree(
        paper, moved, ignore=shutil.ignore_patterns("model", "synthetic", "report", "*sentences*")
    )
    for run in moved.glob("*/source=b,*"):
        (run / "metrics.json").unlink()
    (moved / MODEL / "broken").mkdir()
    (moved / MODEL / "broken" / "failure.txt").write_text("out of memory\n\nTraceback")
    main(["report", str(moved)])
    whole, partial = (table(folder / "report", "table1") for folder in (paper, moved))
    assert partial == [whole[0] | {"b": "not run", "Joint": "not run"}, *whole[1:]]
    assert {row["Joint"] for row in table(moved / "report", "table2")} == {"not run"}
    assert {row["Status"] for row in table(moved / "report", "runs")} == {
        "finished",
        "unfinished",
        "failed: out of memory",
    }


def test_choices_follow_validation_scores_alone(paper, tmp_path):
    shutil.copytree(
        paper / MODEL,
        tmp_path / MODEL,
        ignore=shutil.ignore_patterns("model", "*sentences*", "source=[ab],*"),
    )
    # Ratio 1.5 has the best single seed and the best test scores; ratio 2 has the best mean.
    for ratio, scores in {1.5: [(1.0, 1.0), (9.0, 1.0)], 2: [(4.0, 2.0), (3.0, 7.0)]}.items():
        for run, (valid, test) in zip(seeds_of(tmp_path, "joint", ratio), scores, strict=True):
            metrics = json.loads((run / "metrics.json").read_text())
            metrics["valid"]["cer_bytes"], metrics["test"]["cer_bytes"] = valid, test
            (run / "metrics.json").write_text(json.dumps(metrics))
    main(["report", str(tmp_path)])
    [choice] = table(tmp_path / "report", "choices")
    assert (choice["Ratio"], choice["Seed"]) == ("2.0", "1")
    assert table(tmp_path / "report", "table1")[1]["Joint"] == "7.0"
