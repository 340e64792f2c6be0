import csv
import re
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.plugins import MixedPrecision
from pytorch_lightning.tuner import Tuner
from pytorch_lightning.utilities import CombinedLoader

from respell.commands.main import main
from respell.commands.train import prepare
from respell.errors import RespellError
from respell.runs.folder import read_record
from respell.runs.tracking import read_history


@pytest.fixture
def run(quick, tmp_path):
    """Train, and return the curves and the weights."""

    def train(*overrides, out="run"):
        main(["train", *quick, *overrides, f"out={tmp_path / out}"])
        return read_history(tmp_path / out), (tmp_path / out / "model/weights.safetensors").read_bytes()

    return train


def test_a_signal_while_lightning_opens_a_loader_is_no_failure(run, monkeypatch):
    def interrupted(_):
        raise SystemExit(7)

    monkeypatch.setattr(CombinedLoader, "__iter__", interrupted)
    with pytest.raises(SystemExit, match="7"):
        run()


@pytest.mark.parametrize(
    ("overrides", "steps"),
    [
        ("trainer.fast_dev_run=true", [1]),
        (
            "trainer.limit_train_batches=4 trainer.accumulate_grad_batches=2 trainer.limit_val_batches=0.1",
            [2],
        ),
        (
            "trainer.max_steps=3 trainer.val_check_interval=2 trainer.deterministic=true trainer.devices=auto",
            [3],
        ),
        ("trainer.max_time=00:01:00:00 trainer.max_steps=1 +trainer.inference_mode=false", [1]),
        ("debug=overfit trainer.max_epochs=2 optimizer=sgd scheduler=none callbacks=lr_monitor", [3, 6]),
        ("trainer.max_epochs=-1 trainer.max_steps=2 trainer.precision=64 logger=null experiment=null", [2]),
        ("debug=limit trainer.max_epochs=2 trainer.check_val_every_n_epoch=2 scheduler=cosine", [5, 10]),
    ],
)
def test_settings_reach_the_trainer(run, overrides, steps):
    assert [point["step"] for point in run(*overrides.split())[0]] == steps


def test_without_validation_the_last_weights_are_kept(run):
    assert run("trainer.limit_val_batches=0")[1] == run(out="validated")[1]


def test_the_profiler_reports(run, capsys, tmp_path):
    run("debug=profiler")
    assert "run_training_batch" in "".join(capsys.readouterr())
    run("+trainer.profiler={_target_:pytorch_lightning.profilers.SimpleProfiler,filename:times}", out="file")
    assert "run_training_batch" in (tmp_path / "file/fit-times.txt").read_text()


@pytest.mark.parametrize(
    ("overrides", "rate"),
    [
        ("~scheduler", 4e-3),
        ("scheduler=cosine scheduler.interval=step", 0),
        ("scheduler._target_=torch.optim.lr_scheduler.OneCycleLR +scheduler.max_lr=0.01", 0),
    ],
)
def test_schedulers_span_the_training(run, overrides, rate):
    [point], _ = run(*overrides.split())
    assert point["train/learning_rate"] == pytest.approx(rate, abs=1e-4)


def test_averaged_weights_are_the_ones_saved(run, tmp_path):
    kind = "pytorch_lightning.callbacks.StochasticWeightAveraging"
    averaged = run(f"+callbacks.swa={{_target_:{kind},swa_lrs:0.01,swa_epoch_start:1}}")[1]
    # The average over the starts of one epoch is the untrained network.
    assert averaged == run("optimizer.lr=0.0", out="untrained")[1]


def test_the_test_part_can_be_limited(run, tmp_path):
    run("debug=fast_dev_run", "trainer.limit_test_batches=0.3")
    assert len((tmp_path / "run/test/predictions.txt").read_text().splitlines()) == 7


def test_files_are_found_after_hydra_changes_the_folder(quick, toy_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my pairs.tsv").write_bytes(toy_file.read_bytes())
    main(
        [
            "train",
            *quick,
            "debug=fast_dev_run",
            "data.train=[my pairs.tsv]",
            "hydra.job.chdir=true",
            "out=run",
        ]
    )
    assert Path("run/metrics.json").is_file()


def test_batches_can_be_seen_without_a_trainer_whose_settings_are_its_own(quick):
    _, data = prepare(*quick)
    assert next(iter(data.train_dataloader())).source.ndim == 2
    assert [len(batch.pairs) for batch in data.val_dataloader()] == [15]
    with pytest.raises(RespellError, match="give that to your Trainer"):
        prepare(*quick, "callbacks=early_stopping")


def test_the_tuner_sets_the_rate_and_the_data_module_predicts(quick, tmp_path):
    module, data = prepare(*quick, "scheduler=none")
    trainer = Trainer(accelerator="cpu", max_steps=1, logger=False, default_root_dir=tmp_path)
    rate = (
        Tuner(trainer)
        .lr_find(module, datamodule=data, num_training=20, early_stop_threshold=None)
        .suggestion()
    )
    trainer.fit(module, data)
    assert trainer.optimizers[0].param_groups[0]["lr"] == rate
    assert sum(map(len, trainer.predict(module, data))) == len(data.test)


def test_files_of_loggers_and_callbacks_outlive_overwriting(run, tmp_path):
    settings = (
        "logger=[csv,tensorboard]",
        "callbacks=[model_checkpoint,lr_monitor]",
        "trainer.log_every_n_steps=1",
    )
    [point], _ = run(*settings)
    folders = [tmp_path / "run" / name for name in ("csv", "tensorboard", "checkpoints")]
    before = {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
    run(*settings, "overwrite=true")
    assert {path: path.read_bytes() for path in before} == before
    assert [len(list(folder.iterdir())) for folder in folders] == [2, 2, 2]
    rows = list(csv.DictReader((folders[0] / "version_0/metrics.csv").read_text().splitlines()))
    assert sum(bool(row["train/loss_step"]) for row in rows) == point["step"]
    assert {"valid/loss", "valid/cer", "lr-AdamW", "train/examples_per_second"} <= rows[0].keys()


def test_another_optimizer_is_another_job(run, tmp_path):
    run("debug=fast_dev_run")
    [point], _ = run("debug=fast_dev_run", "scheduler=none", "optimizer.lr=0.5", out="other")
    assert point["train/learning_rate"] == 0.5
    assert read_record(tmp_path / "run")["fingerprint"] != read_record(tmp_path / "other")["fingerprint"]


def test_callbacks_and_schedulers_resume_exactly(run, interrupted):
    # Nothing counts as better, so each epoch halves the rate and uses up patience.
    settings = (
        "debug=limit trainer.max_epochs=9 scheduler=plateau scheduler.patience=0 +scheduler.threshold=1 "
        "callbacks=early_stopping callbacks.early_stopping.min_delta=99"
    )
    with interrupted():
        run(*settings.split())
    resumed, whole = run(*settings.split()), run(*settings.split(), out="whole")
    for history, _ in (resumed, whole):
        assert [point["train/learning_rate"] for point in history] == pytest.approx([4e-3, 2e-3, 1e-3, 5e-4])
    assert resumed[1] == whole[1]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("+trainer.max_step=3", "did you mean trainer.max_steps"),
        ("+trainer.logger=false", "logger=none"),
        ("+optimizer.rate=3", "optimizer.lr"),
        ("optimizer.lr=-1", "Invalid learning rate"),
        ("optimizer._target_=torch.optim.Eve", "optimizer: .*Eve"),
        ("scheduler=cosine +scheduler.t_max=3", "did you mean scheduler.T_max"),
        ("+logger.wandb.project=x", "tracking.project"),
        ("callbacks.early_stopping.patience=2", "comes with callbacks=early_stopping$"),
        ("+callbacks.early_stopping.patience=2", "use callbacks=early_stopping"),
        ("optimizer.momentum=0.5", "comes with optimizer=sgd$"),
        ("+callbacks.patience=3", "_target_"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=val_loss", "valid/loss"),
        ("trainer.max_time=00:00:00:00", "no training step"),
        ("optimizer.lr=0.1 model.schedule.learning_rate=0.2", "optimizer.lr takes its place"),
        ("scheduler=none model.schedule.warmup_steps=5", "only scheduler=warmup"),
        ("logger=csv tracking.mode=online", "add logger=wandb"),
        ("trainer.strategy=ddp_spawn", "use trainer.strategy=ddp"),
        ("trainer.max_time=5", "DD:HH:MM:SS"),
        ("trainer.accumulate_grad_batches=0", "whole number above 0"),
        ("trainer.val_check_interval=9999", "val_check_interval"),
    ],
)
def test_wrong_settings_give_one_line(run, overrides, message):
    with pytest.raises(SystemExit, match=message) as caught:
        run(*overrides.split())
    assert "\n" not in caught.value.code


def test_gradients_are_clipped_after_they_are_unscaled(quick):
    norms = []

    class Watch(Callback):
        def on_train_batch_end(self, trainer, module, *_):
            norms.append(float(torch.nn.utils.get_total_norm([each.grad for each in module.parameters()])))

    # Lightning itself scales on GPUs only.
    scaled = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=256))
    scaled.autocast_context_manager = lambda: torch.autocast("cpu", enabled=False)
    trainer = Trainer(accelerator="cpu", plugins=scaled, callbacks=Watch(), max_steps=2, barebones=True)
    trainer.fit(*prepare(*quick, "model.schedule.clip=0.01"))
    assert norms == pytest.approx([0.01, 0.01], rel=1e-3)


def test_the_manuals_own_trainer_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/lightning.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code.replace("max_epochs=5", "max_epochs=1"), names := {})
    assert "weight_decay: 0.3" in Path(names["trainer"].log_dir, "hparams.yaml").read_text()
    [scores] = names["trainer"].validate(names["module"], names["data"])
    assert scores["valid/cer"] == pytest.approx(float(names["best"].best_model_score))


def test_a_callback_may_be_annotated_with_names_that_only_type_checkers_import(run, tmp_path, monkeypatch):
    (tmp_path / "annotated_callback.py").write_text(
        "from pytorch_lightning import Callback\n"
        "class Mine(Callback):\n"
        "    def __init__(self, dirpath: Path):\n"
        "        (dirpath.parent / 'built').touch()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    run("+callbacks.mine._target_=annotated_callback.Mine")
    assert (tmp_path / "run" / "built").exists()
