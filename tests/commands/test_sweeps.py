import json
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from respell.commands.hydra_support.naming import folder_name
from respell.commands.main import main
from respell.runs.tracking import read_history


def test_a_failed_job_stops_no_other_and_a_second_run_skips_the_finished(quick, finished, tmp_path, capsys):
    command = ["train", "-m", *quick, "model.schedule.clip=-1,1", "seed=0,1", f"out={tmp_path}"]
    with pytest.raises(SystemExit, match="2 finished, 0 skipped as finished before, 2 failed") as stop:
        main([*command, "hydra.sweeper.max_batch_size=1"])
    assert "clip=-1,seed=1: model.schedule.clip must be above 0" in str(stop.value)
    assert "Traceback" in (tmp_path / "clip=-1,seed=0" / "failure.txt").read_text()
    assert set(finished(tmp_path)) == {"clip=1,seed=0", "clip=1,seed=1"}

    weights = tmp_path / "clip=1,seed=0" / "model" / "weights.safetensors"
    written = weights.stat().st_mtime_ns
    with pytest.raises(SystemExit, match="0 finished, 2 skipped as finished before, 2 failed"):
        main(command)
    with pytest.raises(SystemExit, match="holds a finished run"):
        main([*command, "model.network.dropout=0.1"])
    assert weights.stat().st_mtime_ns == written


def test_a_killed_sweep_skips_and_resumes(quick, finished, tmp_path, capsys):
    settings = [each for each in quick if not each.startswith("trainer.max_epochs")]
    command = ["train", "-m", *settings, "model.schedule.epochs=1,8", f"out={tmp_path}"]
    with subprocess.Popen([sys.executable, "-m", "respell", *command]) as sweep:
        while sweep.poll() is None and not (tmp_path / "epochs=8" / "resume.ckpt").exists():
            time.sleep(0.005)
        sweep.kill()
    assert set(finished(tmp_path)) == {"epochs=1"}
    main(command)
    output = capsys.readouterr()
    assert "1 finished, 1 skipped" in output.out
    assert "resuming from" in output.err
    assert [point["epoch"] for point in read_history(tmp_path / "epochs=8")] == list(range(1, 9))


def test_a_sweep_removes_its_own_failure_files_only(quick, tmp_path):
    command = ["train", "-m", *quick, "seed=0,1", f"out={tmp_path}"]
    mine = tmp_path / "seed=1" / "failure.txt"
    mine.parent.mkdir()
    mine.write_text("why I think it failed")
    with pytest.raises(SystemExit, match="2 failed"):
        main([*command, "trainer.accelerator=tpu"])
    assert len(list(tmp_path.glob("*/failure.txt"))) == 2
    main(command)
    assert [path.read_text() for path in tmp_path.glob("*/failure.txt")] == ["why I think it failed"]


def test_a_mistake_in_a_single_run_is_one_line(quick, tmp_path, capsys):
    with pytest.raises(SystemExit, match=r"^respell train: seed must be [^\n]*$"):
        main(["train", *quick, "seed=-1", f"out={tmp_path}"])
    assert capsys.readouterr().err == ""


def test_files_of_one_name_get_a_job_each(toy_file, quick, finished, tmp_path):
    files = [tmp_path / folder / "d'or año.tsv" for folder in ("x", "y")]
    for file in files:
        file.parent.mkdir()
        shutil.copy(toy_file, file)
    out = tmp_path / "sweep (1)"
    main(["train", "-m", *quick, f"data.train={files[0]},{files[1]}", "data.limit=20", f"out={out}"])
    assert [name.rpartition("-")[0] for name in finished(out)] == ["train=d_or_año.tsv"] * 2


@given(st.text(max_size=300), st.text(max_size=300))
def test_names_are_short_file_names_that_tell_values_apart(first, second):
    names = [folder_name({"a.key": value, "b.key": value, "seed": 0}) for value in (first, second)]
    assert (names[0] == names[1]) == (first == second)
    assert names[0].startswith("a.key=")
    assert len(names[0].encode()) < 140
    assert not set(names[0]) & set('/\\:*?"<>|\0\n')


def test_jobs_share_the_reverse_model_and_its_pairs(quick, tmp_path, capsys):
    reverse = [
        "reverse.network.width=16",
        "reverse.network.members=1",
        "reverse.rerank=false",
        "reverse_seed=0",
    ]
    main(
        [
            "train",
            "-m",
            *quick,
            *reverse,
            "backnormalize=sample",
            "backnormalize.passes=1",
            "seed=0,1",
            f"out={tmp_path}",
        ]
    )
    assert capsys.readouterr().err.count("training the reverse model") == 1
    assert len(list(tmp_path.rglob("part-*.tsv"))) == 1


def test_optuna_finds_the_lowest_objective_and_repeats_no_trial(quick, finished, toy_file, tmp_path, capsys):
    odd = shutil.copy(toy_file, tmp_path / "l'año=1.tsv")
    out = tmp_path / "search"
    command = [
        "train",
        *quick,
        f"data.test={odd}",
        "hparams_search=optuna",
        "hydra.sweeper.sampler.n_startup_trials=2",
        f"out={out}",
    ]
    main([*command, "hydra.sweeper.n_trials=3"])
    trials = finished(out)
    best = OmegaConf.load(out / "optimization_results.yaml")
    assert best.best_value == min(metrics["valid"]["cer"] for metrics in trials.values())
    rates = {
        json.loads((out / name / "run.json").read_text())["config"]["model"]["schedule"]["learning_rate"]
        for name in trials
    }
    assert len(rates) == 3
    assert best.best_params["model.schedule.learning_rate"] in rates
    main([*command, "hydra.sweeper.n_trials=4"])
    assert "1 finished, 3 skipped" in capsys.readouterr().out


def test_optuna_can_keep_its_study_in_a_database(quick, finished, tmp_path):
    """Optuna 2, which the sweeper needs, cannot make one with SQLAlchemy 2."""
    search = "hparams_search=optuna", "hydra.sweeper.n_trials=1"
    storage = f"hydra.sweeper.storage=sqlite:///{tmp_path}/study.db"
    main(["train", *quick, *search, storage, f"out={tmp_path / 'search'}"])
    assert len(finished(tmp_path / "search")) == 1
    assert (tmp_path / "study.db").is_file()
