"""Real offline W&B runs. The only server that W&B knows here is one on loopback, which must hear nothing."""

import json
import os
import pty
import select
import socket
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from respell.commands.main import main
from respell.runs.folder import read_record
from respell.runs.tracking import Tracker, read_history

FAILING_JOB = """
import sys, pathlib
from respell.runs.tracking import Tracker, Tracking, track
folder = pathlib.Path(sys.argv[1])
Tracker(folder).log({"epoch": 1, "train/loss": 2.0})
with track(Tracking("offline", "respell", None, None, None, []), folder, "train", {}) as tracker:
    tracker.replay()
    tracker.log({"epoch": 2, "train/loss": 1.0})
    raise MemoryError
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Run Python as a user without a W&B account, at a terminal."""
    home = tmp_path_factory.mktemp("home")
    terminal, keyboard = pty.openpty()
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        environment = {
            key: value for key, value in os.environ.items() if not key.startswith(("WANDB_", "XDG_"))
        }
        environment |= {"HOME": str(home), "NETRC": str(home / ".netrc"), "WANDB_BASE_URL": address}
        environment |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)

        def run(*arguments, stderr=subprocess.PIPE, **variables):
            command = [sys.executable, *map(str, arguments)]
            done = subprocess.run(
                command,
                env=environment | variables,
                cwd=home,
                stdin=keyboard,
                stdout=subprocess.PIPE,
                stderr=stderr or keyboard,
                text=True,
                timeout=300,
            )
            assert not select.select([server], [], [], 0)[0], "W&B made a connection"
            if not stderr:
                done.stderr = os.read(terminal, 10_000).decode()
            return done

        yield run
    os.close(terminal)
    os.close(keyboard)


@pytest.fixture(scope="module")
def recorded(python):
    def read(folder):
        [run] = folder.glob("wandb/offline-run-*")
        done = python("-m", "wandb", "leet", "summary", run, WANDB_ERROR_REPORTING="false")
        return json.loads(done.stdout) | {"folder": run}

    return read


@pytest.fixture(scope="module")
def sweep(python, train, tmp_path_factory):
    out = tmp_path_factory.mktemp("tracked") / "seeds"
    done = python(
        "-m", "respell", "train", "-m", *train.arguments, "trainer.max_epochs=2", "seed=0,1", f"out={out}"
    )
    assert done.returncode == 0, done.stderr
    return out


@pytest.mark.parametrize("seed", [0, 1])
def test_each_job_is_one_finished_offline_run(sweep, recorded, seed):
    job = sweep / f"seed={seed}"
    run = recorded(job)
    assert (run["name"], run["exit_code"], run["config"]["seed"]) == (f"seed={seed}", 0, seed)
    assert run["config"]["tracking"]["mode"] == "offline"
    assert read_record(job)["config"]["tracking"]["group"] == "seeds"
    assert run["history_keys"]["train/loss"]["count"] == 2
    scores = json.loads((job / "metrics.json").read_text())["valid"]
    assert run["summary"]["final/valid/cer"] == pytest.approx(scores["cer"])
    history = read_history(job)
    assert run["summary"]["valid/cer"] == pytest.approx(min(point["valid/cer"] for point in history))
    assert run["history_keys"]["valid/loss"]["count"] == 2
    for name in ("loss_step", "learning_rate", "examples_per_second"):
        assert run["history_keys"][f"train/{name}"]["count"] == history[-1]["step"] // 10
    assert not {"reverse", "backnormalize", "tokenizer", "init"} & run["config"].keys()
    [examples] = run["folder"].glob("files/media/table/valid/examples*")
    table = json.loads(examples.read_text())
    assert table["columns"][:3] == ["source", "reference", "prediction"]
    assert len(table["data"]) == scores["lines"]


def test_jobs_are_grouped_by_experiment_or_sweep(tmp_path):
    from respell.commands.hydra_support.launch import launch, tracking_of

    seen = []
    launch(
        lambda config: seen.append(tracking_of(config)), "train", ["-m", "seed=3,4", f"out={tmp_path}/seeds"]
    )
    assert [(each.group, each.name) for each in seen] == [("seeds", "seed=3"), ("seeds", "seed=4")]
    launch(
        lambda config: seen.append(tracking_of(config)), "train", ["experiment=demo", f"out={tmp_path}/one"]
    )
    assert (seen[-1].group, seen[-1].tags) == ("demo", ["demo", "tagger", "files"])


def test_wandbs_variables_are_respected_and_the_model_is_logged(python, recorded, tmp_path):
    variables = {"MODE": "dryrun", "NAME": "mine", "TAGS": "one,two", "DIR": str(tmp_path), "RUN_ID": "same"}
    settings = (
        "experiment=demo",
        "trainer.fast_dev_run=true",
        "logger.wandb.log_model=true",
        "model.rerank=false",
    )
    environment = {f"WANDB_{name}": value for name, value in variables.items()}
    done = python("-m", "respell", "train", "-m", *settings, f"out={tmp_path / 'sweep'}", **environment)
    assert done.returncode == 0, done.stderr
    run = recorded(tmp_path)
    assert run["name"] == "mine"
    assert "-same-" in run["folder"].name
    [log] = run["folder"].glob("*.wandb")
    assert all(word in log.read_bytes() for word in (b"one", b"two", b"weights.safetensors"))


def test_the_classifier_has_curves(python, recorded, tmp_path):
    # Labels that the prior does not expect, so that there is something to learn.
    (tmp_path / "labels.csv").write_text("word 1,word 2,label\nhuys,huijs,UNREL\nhy,by,ORT\n")
    settings = "experiment=demo", "classifier.finetune=true", f"labels={tmp_path / 'labels.csv'}"
    done = python("-m", "respell", "cluster", *settings, f"out={tmp_path / 'run'}")
    assert done.returncode == 0, done.stderr
    run = recorded(tmp_path / "run")
    curves = run["history_keys"]
    assert "oracle" not in run["config"]
    assert {
        "classifier-train/loss_search",
        "finetune-train/loss_step",
        "finetune-train/learning_rate",
    } <= curves.keys()


def test_the_report_is_a_summary_run(sweep, python, recorded):
    assert python("-m", "respell", "report", sweep).returncode == 0
    run = recorded(sweep / "report")
    assert (run["name"], run["exit_code"]) == ("summary", 0)
    [logged] = run["folder"].glob("files/media/table/table1*")
    joint = json.loads(logged.read_text())["data"][1]
    best = min(json.loads(path.read_text())["valid"]["cer_bytes"] for path in sweep.glob("*/metrics.json"))
    assert (joint[1], joint[-1]) == ("Joint", round(best, 4))
    [page] = run["folder"].glob("files/media/html/*")
    assert page.read_bytes() == (sweep / "report" / "report.html").read_bytes()


def test_a_resumed_run_has_the_whole_curve_and_a_failed_one_is_closed(python, recorded, tmp_path):
    assert "MemoryError" in python("-c", FAILING_JOB, tmp_path).stderr
    run = recorded(tmp_path)
    assert (run["exit_code"], run["history_keys"]["train/loss"]["count"]) == (1, 2)


def test_online_without_a_key_is_one_line_and_no_prompt(sweep, python, tmp_path):
    done = python("-m", "respell", "report", sweep, "--out", tmp_path, "--tracking", "online", stderr=None)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "no API key" in line
    assert "wandb login" in line


def test_disabled_tracking_keeps_the_curves(toy_model):
    assert (toy_model.parent / "history.jsonl").is_file()
    assert not (toy_model.parent / "wandb").exists()


def test_an_unknown_mode_is_refused(train, tmp_path):
    with pytest.raises(SystemExit, match=r"tracking\.mode must be one of"):
        main(["train", *train.arguments, "tracking.mode=dry", f"out={tmp_path}"])


@pytest.fixture
def opened(monkeypatch):
    """The settings and the run of each training job, with a stand-in for W&B."""
    jobs = []

    @contextmanager
    def track(settings, folder, job_type, config, work):
        jobs.append((settings, run := Mock()))
        yield Tracker(work, run, folder)

    monkeypatch.setattr("respell.normalization.pipeline.track", track)
    return jobs


@pytest.mark.parametrize(("is_damaged", "replayed"), [(False, [0, 1]), (True, [])])
def test_curves_are_replayed_up_to_the_checkpoint(train, tmp_path, interrupted, opened, is_damaged, replayed):
    settings = "debug=limit", "model.rerank=false"
    with interrupted():
        train(tmp_path, *settings)
    Tracker(tmp_path).record({"epoch": 3, "step": 15, "train/loss": 1.0})
    if is_damaged:
        (tmp_path / "resume.ckpt").write_text("torn")
    train(tmp_path, *settings)
    points = [call.args[0] for call in opened[-1][1].log.call_args_list]
    assert [point["epoch"] for point in points if "epoch" in point] == replayed


def test_a_fine_tuned_model_is_tagged_with_its_own_kind(train, toy_file, tmp_path, opened):
    train(tmp_path / "parent", "debug=fast_dev_run", "model.network.beam=1", model="transformer")
    main(
        [
            "train",
            f"data.train={toy_file}",
            f"init={tmp_path}/parent",
            "debug=fast_dev_run",
            f"out={tmp_path}/run",
        ]
    )
    assert sorted(opened[-1][0].tags) == ["files", "fine-tuned", "transformer"]
