"""Hydra's launchers, for real, on this machine."""

import json
import os
import signal
import sys

import pytest

from respell.commands.hydra_support.launch import launch
from respell.commands.main import main
from respell.runs.machine import cores


@pytest.fixture
def _joblib():
    pytest.importorskip("hydra_plugins.hydra_joblib_launcher")
    from joblib.externals.loky import get_reusable_executor

    yield
    get_reusable_executor().shutdown()


@pytest.fixture
def probe(tmp_path):
    """Launch jobs that say how many threads they may use, and how many jobs were running."""

    def run(jobs, *arguments):
        def job(config):
            import time

            (tmp_path / f"running-{config.seed}").touch()
            time.sleep(0.3)
            running = len(list(tmp_path.glob("running-*")))
            (tmp_path / f"running-{config.seed}").unlink()
            print(json.dumps([int(os.environ["OMP_NUM_THREADS"]), running]))

        os.environ.pop("OMP_NUM_THREADS", None)
        launch(job, "train", ["-m", f"seed=range({jobs})", *arguments, f"out={tmp_path}/probe"])
        return [json.loads((tmp_path / "probe" / f"seed={n}" / "job.log").read_text()) for n in range(jobs)]

    return run


@pytest.mark.usefixtures("_joblib")
def test_joblib_runs_past_a_failure_to_the_same_result(quick, finished, tmp_path):
    joblib = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    with pytest.raises(
        SystemExit, match=r"2 finished, 0 skipped as finished before, 1 failed\n  seed=-1: seed must"
    ):
        main(["train", "-m", *quick, "seed=-1,0,1", *joblib, f"out={tmp_path}"])
    assert "epoch 1/1" in (tmp_path / "seed=1" / "job.log").read_text()
    main(["train", *quick, "seed=1", f"out={tmp_path}/alone"])
    results = finished(tmp_path)
    assert results["seed=1"] == results["alone"]


@pytest.mark.usefixtures("_joblib")
def test_joblib_divides_the_cores(probe):
    for threads, running in probe(3, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"):
        assert 1 <= threads <= max(cores() // 2, 1)
        assert running <= 2


@pytest.mark.usefixtures("_joblib")
def test_a_worker_that_dies_gets_one_line(tmp_path):
    from respell.errors import RespellError

    arguments = ["-m", "seed=0,1", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", f"out={tmp_path}"]
    with pytest.raises(RespellError, match="process died"):
        launch(lambda config: os._exit(9), "train", arguments)


def test_submitit_starts_no_more_jobs_than_the_cores_hold(probe):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    assert (
        probe(2, "hydra/launcher=submitit_local", f"hydra.launcher.cpus_per_task={cores()}")
        == [[cores(), 1]] * 2
    )


def test_a_submitit_job_that_runs_out_of_time_goes_on_where_it_stopped(quick, finished, tmp_path):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    settings = ["-m", *(each for each in quick if not each.startswith("trainer.max_epochs"))]
    out, marker = tmp_path / "sweep", tmp_path / "signalled"

    def job(config):
        import threading
        import time

        from respell.commands.train import train

        def time_out():
            while not any(out.rglob("resume.ckpt")):
                time.sleep(0.005)
            marker.touch()
            os.kill(os.getpid(), signal.SIGUSR2)  # what the executor sends

        if not marker.exists():
            threading.Thread(target=time_out, daemon=True).start()
        return train(config)

    main(["train", *settings, "model.schedule.epochs=1", f"out={out}"])
    settings.append("model.schedule.epochs=8")
    launcher = ["hydra/launcher=submitit_local", "hydra.launcher.timeout_min=5"]
    launch(job, "train", [*settings, *launcher, "overwrite=true", f"out={out}"])
    assert "Job has timed out" in "".join(log.read_text() for log in out.glob(".submitit/*/*_log.*"))
    assert "resuming from" in (out / "0" / "job.log").read_text()
    main(["train", *settings, f"out={tmp_path}/unbroken"])
    assert finished(out) == finished(tmp_path / "unbroken")
    assert (
        len({(run / "0/model/weights.safetensors").read_bytes() for run in (out, tmp_path / "unbroken")}) == 1
    )


def test_shards_under_submitit_write_what_one_job_does(quick, tmp_path):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    command = ["backnormalize", *quick, "backnormalize.passes=3"]
    shards = ["backnormalize.shards=2", "backnormalize.shard=range(2)", "hydra/launcher=submitit_local"]
    main([*command, "-m", *shards, f"out={tmp_path}/shards"])
    main([*command, f"out={tmp_path}/whole"])
    sharded, whole = (
        {file.relative_to(folder): file.read_text() for file in folder.glob("pass-*/*.tsv")}
        for folder in (tmp_path / "shards", tmp_path / "whole")
    )
    assert len(whole) == 3
    assert sharded == whole
    logs = "".join(log.read_text() for log in tmp_path.glob("shards/shard=*/job.log"))
    assert logs.count("training the reverse model") == 1


def test_ray_runs_a_sweep_on_loopback_without_its_server(quick, finished, tmp_path, monkeypatch):
    pytest.importorskip("hydra_plugins.hydra_ray_launcher")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True)  # as after an earlier import
    launcher = ["hydra/launcher=ray", "hydra.launcher.ray.init.num_cpus=1"]
    try:
        main(["train", "-m", *quick, "seed=0,1", *launcher, f"out={tmp_path}"])
        ray = sys.modules["ray"]
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        started = ray._private.worker._global_node.all_processes
        assert "raylet" in started
        assert "dashboard" not in started
    finally:
        if "ray" in sys.modules:
            sys.modules["ray"].shutdown()
    assert set(finished(tmp_path)) == {"seed=0", "seed=1"}


def test_a_ray_whose_server_cannot_be_left_out_costs_only_speed(
    quick, finished, tmp_path, monkeypatch, capsys
):
    pytest.importorskip("hydra_plugins.hydra_ray_launcher")
    monkeypatch.setattr("ray.init", lambda **_: pytest.fail("Ray was started"))
    monkeypatch.delattr("ray._private.node.Node.start_api_server")
    main(["train", "-m", *quick, "seed=0,1", "hydra/launcher=ray", f"out={tmp_path}"])
    assert "one after another" in capsys.readouterr().err
    assert set(finished(tmp_path)) == {"seed=0", "seed=1"}


def test_the_slurm_config_composes(capsys):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    main(["train", "hydra/launcher=submitit_slurm", "hydra.launcher.partition=gpu", "--cfg", "hydra"])
    output = capsys.readouterr().out
    assert "SlurmLauncher" in output
    assert "partition: gpu" in output


def test_a_missing_plugin_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "hydra_plugins.hydra_ray_launcher", None)
    with pytest.raises(SystemExit, match=r"pip install '\.\[ray\]'"):
        main(["train", "-m", "hydra/launcher=ray"])
