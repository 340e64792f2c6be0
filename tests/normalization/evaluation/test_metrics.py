import json

import pytest

from respell.commands.main import main
from respell.normalization.metrics import ErrorRates
from respell.text.files import read_lines
from respell.text.pairs import write_pairs
from respell.text.scores import confusions


def scores(*arguments, seen=None):
    metric = ErrorRates(seen)
    metric.update(*arguments)
    return {name: round(float(value), 2) for name, value in metric.compute().items()}


@pytest.mark.parametrize(("name", "published"), [("piaggio", 9.54), ("casaccia", 21.05)])
def test_copy_gives_the_papers_figures(real_data, name, published):
    sides = [
        read_lines(real_data / "ligurian" / "normalization" / f"{name}.{side}") for side in ("raw", "norm")
    ]
    assert scores(*sides)["cer_bytes"] == published


def test_rates_of_a_worked_example():
    assert scores(["a cà, x"], ["à cà, y"], ["a ca, z"], seen={"a", "ca,"}) == {
        "cer": 28.57,
        "cer_bytes": 33.33,
        "wer": 66.67,
        "word_accuracy": 33.33,
        "token_accuracy": 50.0,
        "seen_word_accuracy": 50.0,
        "unseen_word_accuracy": 0.0,
    }


@pytest.mark.parametrize(
    ("prediction", "accuracy"), [("inte casa", 33.33), ("in te ca sa", 66.67), ("", 0.0)]
)
def test_wrong_joins_and_splits_are_wrong_words(prediction, accuracy):
    assert scores([prediction], ["in te casa"])["word_accuracy"] == accuracy


def test_batches_add_up():
    metric = ErrorRates()
    metric.update(["abc"], ["abd"])
    metric.update(["x"], ["x"])
    assert float(metric.compute()["cer"]) == 25.0


def test_confusions_come_commonest_first():
    assert confusions(["a ca", "a me"], ["à ca", "à mæ"]) == [
        ("a", "à", 2, "a → à"),
        ("e", "æ", 1, "me → mæ"),
    ]


def test_evaluate_scores_files(tmp_path):
    (tmp_path / "p.txt").write_text("abcd\nxy\n")
    (tmp_path / "r.txt").write_text("abce\nxy\n")
    (tmp_path / "pairs.tsv").write_text("abzz\tabce\tone\nxy\txy\ttwo\n")
    (tmp_path / "pairs.csv").write_text("abzz,abce ,one\nxy,xy,two\n")
    third = pytest.approx(100 / 3)
    for name, copy in (("r.txt", None), ("pairs.tsv", third), ("pairs.csv", third)):
        out = tmp_path / f"out-{name}"
        main(["evaluate", f"predictions={tmp_path / 'p.txt'}", f"references={tmp_path / name}", f"out={out}"])
        test = json.loads((out / "metrics.json").read_text())["test"]
        assert (test["cer"], test["copy_cer"]) == (pytest.approx(100 / 6), copy)
        assert test["intervals"]["cer"] == [0, 25]
    assert test["by_tag"]["one"]["cer"] == 25


def test_evaluate_refuses_unequal_line_counts(tmp_path):
    (tmp_path / "p.txt").write_text("a\nb\n")
    (tmp_path / "r.txt").write_text("a\n")
    with pytest.raises(SystemExit, match=r"p\.txt has 2 lines but .*r\.txt has 1"):
        main(
            [
                "evaluate",
                f"predictions={tmp_path}/p.txt",
                f"references={tmp_path}/r.txt",
                f"out={tmp_path}/out",
            ]
        )


@pytest.mark.parametrize("setting", ["model.rerank=false", "data.valid=VALID"])
def test_evaluate_repeats_the_figures_of_training(train, toy_file, toy_pairs, tmp_path, setting):
    write_pairs(tmp_path / "valid.tsv", toy_pairs[:30])
    setting = setting.replace("VALID", str(tmp_path / "valid.tsv"))
    expected = train(tmp_path / "run", setting)
    data = [f"data.train={toy_file}", *([setting] if setting.startswith("data") else [])]
    main(["evaluate", f"checkpoint={tmp_path / 'run'}", *data, f"out={tmp_path / 'scores'}"])
    assert json.loads((tmp_path / "scores/metrics.json").read_text()) == expected
