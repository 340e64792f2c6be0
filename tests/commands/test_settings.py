"""A setting that would have no effect is refused before any job starts."""

import shlex

import pytest

from respell.commands.hydra_support.launch import launch
from respell.commands.train import main as train_main
from respell.errors import RespellError


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    """Launch a command line with a job that does nothing, and return the jobs' configs."""

    def run(line):
        command, *arguments = shlex.split(line)
        configs = []
        arguments.append(f"out={tmp_path}/out")
        if command == "train":
            monkeypatch.setattr("respell.commands.train.train", lambda config: configs.append(config) or 0.0)
            train_main(arguments)
        else:
            launch(lambda config: configs.append(config), command, arguments)
        return configs

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train +epochs=3", "no setting epochs; did you mean model.schedule.epochs"),
        ("train +optimiser.rate=3", "no setting optimiser.rate; did you mean model.schedule.learning_rate"),
        ("train -m ++lr=1,2", "did you mean optimizer.lr"),
        ("train +model.network.widht=3", "did you mean model.network.width"),
        ("train +tokenizer={size:3}", "no setting tokenizer.size"),
        ("train -m tokenizer.vocab_ratio=1,2", "the tagger has no tokenizer"),
        ("train experiment=figure2 model=tagger", "the tagger has no tokenizer"),
        ("train -m model=tagger,transformer tokenizer.vocab_ratio=1,2", "in some jobs"),
        (
            "train experiment=table2 model=tagger model@reverse=transformer tokenizer.vocab_ratio=2",
            "no tokenizer",
        ),
        ("train init=bundled model.network.width=64", "its own network, with width=128"),
        ("train init=bundled model=transformer", "its own network, a tagger"),
        ("train reverse.network.width=64", "add backnormalize=sample"),
        ("train backnormalize.temperature=0.5", "add backnormalize=sample"),
        ("train experiment=best model.schedule.epochs=3", "give model.schedule.synthetic_epochs"),
        ("train model=transformer model.schedule.batch_characters=500", "give model.schedule.batch_size"),
        ("train model.rerank=false data.learn_valid=true", "add model.rerank=true"),
        ("train hydra/launcher=basic", "add -m"),
        ("train model=channel data.corpus=pages experiment=best", "a recipe for a network"),
        ("train data.corpus=pages callbacks=[lr_monitor,model_checkpoint]", "leave out model_checkpoint"),
        ("train data.corpus=pages trainer=ddp", "runs in one process"),
        ("train data.corpus=pages debug=overfit", "has no batches"),
        ("backnormalize model.rerank=true", "has no reranker"),
        ("evaluate checkpoint=bundled references=gold.txt", "give data.test"),
        ("evaluate +trainer.devices=2", "no setting trainer.devices"),
        ("variants/cluster experiment=demo classifier.finetune_epochs=3", "add classifier.finetune=true"),
        ("variants/cluster +model=tagger", "no setting model"),
    ],
)
def test_a_setting_without_effect_is_refused(jobs, tmp_path, line, message):
    with pytest.raises(RespellError, match=message):
        jobs(line)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("train +rate=0.01 model.schedule.learning_rate=${rate}", 1),
        ("train +model.network.n=3 model.network.layers=${.n}", 1),
        ("train +trainer.benchmark=true ++seed=1 +init=bundled model.network.width=128", 1),
        ("train -m backnormalize=none,sample reverse.network.width=64", 2),
        ("train backnormalize=sample model@reverse=transformer tokenizer.vocab_ratio=2", 1),
        ("train experiment=figure2 seed=0 data.source=joint model.schedule.epochs=20", 5),
        ("train experiment=table1 model=tagger seed=0 data.source=joint model.schedule.epochs=20", 1),
        ("train experiment=table2 model=tagger seed=0 data.source=joint reverse.schedule.epochs=2", 2),
        ("train experiment=bundled", 1),
        ("train data.corpus=pages debug=profiler callbacks=lr_monitor", 1),
        ("train hparams_search=optuna init=bundled hydra.sweeper.n_trials=1", 1),
        ("train experiment=best model.schedule.epochs=3 reverse.schedule.epochs=${model.schedule.epochs}", 1),
        ("variants/cluster experiment=bruges corpus=pages", 1),
        ("variants/cluster classifier.finetune_epochs=3", 1),
    ],
)
def test_a_setting_with_an_effect_passes(jobs, line, count):
    assert len(jobs(line)) == count


def test_the_keys_of_a_users_experiment_are_checked(jobs, tmp_path):
    (tmp_path / "experiment").mkdir()
    mine = tmp_path / "experiment" / "mine.yaml"
    mine.write_text("# @package _global_\nepochs: 3\n")
    with pytest.raises(RespellError, match=r"did you mean model\.schedule\.epochs"):
        jobs(f"train experiment=mine --config-dir {tmp_path}")
    mine.write_text(mine.read_text() + "model:\n  schedule:\n    epochs: ${epochs}\n")
    [config] = jobs(f"train experiment=mine -cd {tmp_path} epochs=4")
    assert config.model.schedule.epochs == 4
