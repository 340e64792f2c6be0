"""Reports on run folders that are written from small dictionaries."""

import csv
from statistics import fmean, stdev

import pytest
from scipy.stats import ttest_rel

from respell.commands.main import main
from respell.reports.plots import key_plot
from respell.reports.sweep import sweeps_of
from respell.runs.collection import find_runs
from respell.text.files import write_json, write_text

BASE = {"seed": 0, "model_config": "tagger", "data.source": "joint", "tokenizer.vocab_ratio": 1}


@pytest.fixture
def run(tmp_path):
    """Write a run. `score` is its error or F1, or the errors in each of its lines of 10 characters."""

    def write(name, score, settings=(), job="train", lines=None):
        folder = tmp_path / name
        config = (BASE if job == "train" else {}) | {"out": str(folder)} | dict(settings)
        write_json(folder / "run.json", {"job": job, "config": config})
        if isinstance(score, list):
            texts = [f"{number:010}" for number in lines or range(len(score))]
            rows = [
                {"source": text, "reference": text, "prediction": "x" * errors + text[errors:], "tag": ""}
                for text, errors in zip(texts, score, strict=True)
            ]
            write_json(folder / "test" / "predictions.json", rows)
            score = 10 * fmean(score)
        if score is not None:
            part = {"cer_bytes": score, "word_accuracy": 100 - score, "copy_cer_bytes": 50.0, "by_tag": {}}
            clusters = {"status": "reviewed", "labels": 9, "clusters": 4, "pair_f1": score}
            write_json(
                folder / "metrics.json", clusters if job == "cluster" else {"valid": part, "test": part}
            )
        return folder

    return write


@pytest.fixture
def report(tmp_path):
    """Make the report, and return a reader of its tables."""

    def table(name):
        with (tmp_path / "report" / f"{name}.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    return lambda *arguments: main(["report", str(tmp_path), *arguments]) or table


@pytest.fixture
def sweep(tmp_path):
    return lambda: sweeps_of(find_runs(tmp_path, ["train"]), None)[0]


def seeds(run, name, scores, settings, **options):
    for seed, score in enumerate(scores):
        run(f"{name},seed={seed}", score, {"seed": seed, "reverse_seed": seed} | settings, **options)


def test_means_count_finished_seeds_and_every_job_has_a_row(run, report, tmp_path):
    seeds(run, "rate=3e-05", [4.0, 6.0, 11.0], {"optimizer.rate": 3e-5})
    seeds(run, "rate=0.1", [2.0, None], {"optimizer.rate": 0.1})
    write_text(tmp_path / "rate=0.1,seed=2" / "failure.txt", "out of memory\n\nTraceback")
    table = report()
    low, high = table("means")
    assert [low[name] for name in ("optimizer.rate", "Finished", "Test mean")] == ["3e-05", "3", "7.0"]
    assert float(low["Test SE"]) == pytest.approx(stdev([4, 6, 11]) / 3**0.5, abs=1e-4)
    assert list(high.values()) == ["0.1", "1", "1", "1", "2.0", "", "2.0", ""]
    columns = ("Status", "Cause", "optimizer.rate", "seed", "test/word_accuracy")
    assert [[row[name] for name in columns] for row in table("jobs")[3:]] == [
        ["finished", "", "0.1", "0", "98.0"],
        ["unfinished", "", "0.1", "1", ""],
        ["failed", "out of memory", "0.1", "2", ""],
    ]
    assert [row["Model"] for row in table("choices")] == ["tagger (rate=0.1)", "tagger (rate=3e-05)"]


def test_a_sweep_with_nothing_finished_is_reported(run, report, tmp_path):
    write_text(tmp_path / "clip=-1" / "failure.txt", "clip must be above 0")
    assert [row["Failed"] for row in report()("means")] == ["1"]
    run("clip=1", None, {"model.clip": 1})
    assert [row["model.clip"] for row in report()("means")] == ["-1", "1"]


def test_keys_that_follow_from_others_are_not_settings(run, sweep, tmp_path):
    for model, width in (("tagger", 1), ("transformer", 2)):
        for data, part in (("ridges", "de"), ("bohoric", "sl")):
            name = f"data={data},model={model}"
            own = {"tracking.name": name, "callbacks.best.dirpath": f"{tmp_path / name},seed=0/best"}
            seeds(run, name, [1.0], {"model_config": model, "model.width": width, "data.part": part} | own)
    assert (sweep().keys, sweep().followers) == (["data", "model"], ["model.width", "data.part"])


def test_runs_made_one_by_one_or_by_an_older_version_are_grouped_by_their_configs(run, sweep):
    run("a", 1.0, {"model.dropout": 0.1})
    run("b", 2.0, {"model.dropout": 0.1, "seed": 1, "trainer.new_key": 1})
    run("c", 3.0, {"model.dropout": None, "seed": 2})
    assert sweep().keys == ["model.dropout"]
    assert sweep().over_seeds("test/cer_bytes")["mean"].tolist() == [1.5, 3.0]


def test_settings_are_named_by_a_choice_and_by_the_ends_of_paths(run, report):
    for name, rerank, score in (("tagger", True, 1.0), ("transformer", None, 2.0)):
        for data in ("a", "b"):
            settings = {"model.rerank": rerank, "model.name": name, "data.train": f"/my/{data}/pairs.tsv"}
            run(name + data, score, settings)
    names = [row["Run"] for row in report()("comparison")]
    assert names == ["name=tagger,train=a/pairs.tsv", "name=tagger,train=b/pairs.tsv"]
    assert [row["Run"] for row in report("--compare", *names[::-1])("comparison")] == names[::-1]


def test_the_machine_is_a_setting_only_where_it_was_swept(run, sweep):
    run("seed=0", 1.0, {"trainer.accelerator": "cpu"})
    run("seed=1", 1.0, {"trainer.accelerator": "gpu", "seed": 1})
    assert sweep().keys == []
    for name in ("cpu", "gpu"):
        run(f"accelerator={name}", 1.0, {"trainer.accelerator": name})
    assert sweep().keys == ["accelerator"]


def test_equal_configs_are_not_taken_for_seeds(run, report):
    for folder, scores in {"before": [3.0, 5.0], "after": [1.0, 2.0]}.items():
        seeds(run, f"{folder}/source=joint", scores, {})
    assert [(row["folder"], row["Test mean"]) for row in report()("means")] == [
        ("after/source=joint", "1.5"),
        ("before/source=joint", "4.0"),
    ]


def test_a_search_varies_all_the_keys_that_it_drew(run, sweep):
    for trial in range(1, 10):
        run(f"decay={1 / trial}", 1.0, {"model.decay": 1 / trial, "model.rate": 0.1**trial})
    assert sweep().keys == ["model.decay", "model.rate"]
    [axes, _] = key_plot(sweep(), "model.rate").axes
    assert (axes.get_xscale(), len(axes.containers)) == ("log", 1)


def test_a_plot_has_a_line_of_means_for_each_value_of_the_other_keys(run, sweep):
    for width in (128, 64):
        for rerank in (True, False):
            scores = [width + rerank - 1, width + rerank + 1]
            seeds(
                run, f"rerank={rerank},width={width}", scores, {"model.width": width, "model.rerank": rerank}
            )
    lines = key_plot(sweep(), "model.width").axes[0].containers
    assert {line.get_label(): line[0].get_xydata().tolist() for line in lines} == {
        "rerank=false": [[64, 64], [128, 128]],
        "rerank=true": [[64, 65], [128, 129]],
    }
    assert lines[0][2][0].get_segments()[0].tolist() == [[64, 63], [64, 65]]


def test_an_earlier_reports_plots_go_with_it(run, report, tmp_path):
    run("a", 1.0, {"model.width": 1})
    second = run("b", 2.0, {"model.width": 2})
    report()
    assert len(list(tmp_path.glob("report/train-by-model.width.*"))) == 2
    (second / "run.json").unlink()
    report()
    assert not list(tmp_path.glob("report/*-by-*"))


def test_users_values_stay_text(run, report, tmp_path):
    values = ["$x^$", "<b>x</b>", "=1+1", "NA", "nan"]
    for number, value in enumerate(values):
        run(str(number), 1.0, {"predictions": value, "<b>.key": number}, job="evaluate")
    table = report("--compare", "predictions=nan", "predictions=<b>x</b>")
    for name in ("jobs", "means"):
        assert [row["predictions"] for row in table(name)] == ["$x^$", "<b>x</b>", "'=1+1", "NA", "nan"]
    for name in ("report.html", "tables.md"):
        assert "<b>" not in (tmp_path / "report" / name).read_text()


def test_clusterings_are_paired_on_the_seeds_that_both_have(run, report, capsys):
    low, high = [0.50, 0.61, 0.42], [0.55, 0.67, 0.46]
    seeds(run, "budget=10", [*low, 0.99], {"budget": 10}, job="cluster")
    seeds(run, "budget=40", high, {"budget": 40}, job="cluster")
    first, _ = report("--compare", "budget=10", "budget=40")("comparison")
    expected = ttest_rel(low, high)
    found = [float(first[name]) for name in ("Seeds", "Low", "High", "p")]
    assert found == pytest.approx([3, *expected.confidence_interval(), expected.pvalue], rel=0.01)
    assert "B is better" in capsys.readouterr().out


def test_one_seed_of_a_clustering_allows_no_test(run, report, capsys):
    for budget in (1, 2):
        run(f"budget={budget}", budget / 10, {"budget": budget}, job="cluster")
    assert [row["Run"] for row in report()("comparison")] == ["budget=2", "budget=1"]
    assert "A test needs two or more seeds" in capsys.readouterr().out


def test_a_failed_clusterings_old_scores_do_not_count(run, report):
    write_text(run("again", 0.5, job="cluster") / "failure.txt", "no such file")
    assert [row["Status"] for row in report()("jobs")] == ["failed"]


def test_the_best_two_means_are_compared_on_seeds_and_lines(run, report, capsys):
    for width, errors in {
        1: [[0, 0, 0], [9, 9, 9]],
        2: [[1, 2, 0], [1, 1, 1]],
        3: [[2, 2, 2], [3, 1, 2]],
    }.items():
        seeds(run, f"width={width}", errors, {"model.width": width})
    rows = report()("comparison")
    assert [(row["Run"], row["byte CER"]) for row in rows] == [("width=2", "10.0"), ("width=3", "20.0")]
    assert "on 2 seeds and 3 test lines" in capsys.readouterr().out
    assert report("--metric", "word_accuracy")("comparison")[0]["Run"] == "width=2"


def test_seeds_with_lines_of_their_own_are_paired_by_their_means(run, report, capsys):
    for width in (1, 2):
        for split in (0, 1):
            settings = {"model.width": width, "data.split_seed": split}
            run(f"split_seed={split},width={width}", [width, width * split], settings, lines=[split, 7])
    assert report()("comparison")[0]["Difference"] == "-7.5"
    assert "on 2 seeds)" in capsys.readouterr().out


def test_kinds_of_job_are_summed_up_apart(run, report):
    seeds(run, "width=1", [1.0, 3.0], {"model.width": 1})
    run("variants", 0.5, job="cluster")
    rows = [(row["Job"], row["Test mean"], row["Result mean"]) for row in report()("means")]
    assert rows == [("train", "2.0", ""), ("cluster", "", "0.5")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--compare", "width=1", "width=2"], "several settings; name one, as in width=1,layers=1$"),
        (["--compare", "width=3", "width=2"], "width=3 is not one of the runs or settings"),
        (["--compare", "width=1,layers=1", "width=2"], "width=2 has not finished"),
        (["--metric", "pair_f1"], "no pair_f1, only cer_bytes, word_accuracy"),
    ],
)
def test_mistakes_get_one_line(run, report, arguments, message):
    for name, score, width, layers in [("a", 1.0, 1, 1), ("b", 1.0, 1, 2), ("c", None, 2, 1)]:
        run(name, score, {"model.width": width, "model.layers": layers})
    with pytest.raises(SystemExit, match=message):
        report(*arguments)


def test_an_empty_group_is_a_setting_and_no_seed(run, report):
    usual = {"optimizer._target_": "AdamW", "scheduler._target_": "warmup"}
    run("a", 1.0, usual)
    run("b", 2.0, {"optimizer._target_": "AdamW", "seed": 1})
    run("c", 3.0, usual | {"callbacks.stop._target_": "EarlyStopping", "seed": 2})
    assert len(report()("means")) == 3
