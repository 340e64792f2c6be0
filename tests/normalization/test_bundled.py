import json

import pytest
import torch

import respell
from respell.bundled import BUNDLED
from respell.commands.main import main
from respell.normalization.cards import read_card


def test_the_bundled_model_is_small_and_holds_no_text():
    assert {path.name for path in BUNDLED.iterdir()} == {
        "README.md",
        "config.json",
        "languages.safetensors",
        "weights.safetensors",
    }
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 10_000_000


def test_the_bundled_model_is_the_default():
    lines = ["Ûnn-a rondaninn-a", "ÛNN-A RONDANINN-A", "o l'é ☧ ꝑ Zena"]
    assert respell.load().normalize(lines) == ["Unna rondaniña", "UNNA RONDANIÑA", "o l'é ☧ ꝑ Zena"]


def test_the_bundled_model_keeps_its_figures(real_data, tmp_path):
    main(["evaluate", "checkpoint=bundled", "data=ligurian", f"out={tmp_path}"])
    test = json.loads((tmp_path / "metrics.json").read_text())["test"]
    assert test["cer_bytes"] <= 1.40
    assert test["overcorrection"] <= 0.5
    (result,) = read_card(BUNDLED)["model-index"][0]["results"]
    assert all(each["value"] == pytest.approx(test[each["type"]], abs=0.1) for each in result["metrics"])


def test_real_lines_do_not_depend_on_their_batch(real_data):
    lines = (real_data / "ligurian" / "normalization" / "comedia.raw").read_text(encoding="utf-8").split("\n")
    normalizer = respell.load()
    assert normalizer.analyze(lines)[::10] == [normalizer.analyze([line])[0] for line in lines[::10]]


@pytest.mark.parametrize(
    "line",
    [
        "'Zena'",
        "‘Zena’, o dixe",
        "Zena -- Zena",
        "-----",
        "|---|---|",
        "1' 2' 3'",
        "1 000 000",
        "'",
        "iiiiiiii",
    ],
)
def test_punctuation_and_numbers_are_not_spelling(line):
    assert respell.load().normalize([line]) == [line]


def test_a_long_line_without_spaces_is_normalized_throughout():
    (result,) = respell.load().normalize(["tûtta,giornâ," * 385])
    assert result.count("tutta") >= 380
    assert result.count(",") == 770


def test_a_batch_on_each_core_gives_what_one_core_does():
    lines = [" ".join(["Ûnn-a rondaninn-a"] * count) for count in range(1, 7)]
    normalizer, threads = respell.load(), torch.get_num_threads()
    results = []
    for count in (3, 1):
        torch.set_num_threads(count)
        try:
            results.append((normalizer.analyze(lines), normalizer.normalize(lines, temperature=2.0, seed=1)))
            assert torch.get_num_threads() == count
        finally:
            torch.set_num_threads(threads)
    assert results[0] == results[1]
