import json
import os
import subprocess
import sys

import pytest
from pytorch_lightning.plugins.environments import LightningEnvironment

from respell.commands.main import main
from respell.runs.tracking import read_history
from respell.text.pairs import Pair, write_pairs

CPU = "trainer.accelerator=cpu"


def test_two_processes_score_the_same_weights_as_one(train, toy_model, toy_pairs, tmp_path):
    # An odd number of lines with uneven errors: a mean of the processes' rates, or a padded share, would differ.
    write_pairs(
        tmp_path / "valid.tsv",
        [Pair(p.source, p.target + "x" * (n % 4)) for n, p in enumerate(toy_pairs[:21])],
    )
    frozen = ["model.schedule.learning_rate=1e-30", "trainer.max_epochs=1", "trainer.precision=32-true"]
    arguments = [f"init={toy_model}", f"data.valid={tmp_path}/valid.tsv", "model.rerank=false", CPU, *frozen]
    train(tmp_path / "two", *arguments, "trainer=ddp")
    train(tmp_path / "one", *arguments)
    [two], [one] = read_history(tmp_path / "two"), read_history(tmp_path / "one")
    assert two["step"] == -(-one["step"] // 2)
    assert one["valid/cer"] > 0
    for name in ("valid/cer", "valid/cer_bytes", "valid/wer", "valid/word_accuracy"):
        assert two[name] == one[name]


def test_a_sweeps_job_learns_under_ddp_with_bf16(train, finished, tmp_path):
    before = dict(os.environ)
    main(
        [
            "train",
            "-m",
            *train.arguments,
            "trainer=ddp",
            CPU,
            "trainer.precision=bf16-mixed",
            "logger=csv",
            "callbacks=[model_checkpoint,lr_monitor]",
            f"out={tmp_path}",
        ]
    )
    [metrics] = finished(tmp_path).values()
    assert metrics["valid"]["cer"] < metrics["valid"]["copy_cer"] / 2
    assert len(list(tmp_path.glob("*/csv/*"))) == len(list(tmp_path.glob("*/checkpoints/*"))) == 1
    assert os.environ.get("LOCAL_RANK") == before.get("LOCAL_RANK")


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_two_machines_write_one_run(quick, tmp_path):
    command = [
        "train",
        *quick,
        "trainer=ddp",
        CPU,
        "trainer.devices=1",
        "trainer.num_nodes=2",
        f"out={tmp_path}",
    ]
    port = str(LightningEnvironment().main_port)
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=port, NODE_RANK="0", GLOO_SOCKET_IFNAME="lo")
    with subprocess.Popen(
        [sys.executable, "-m", "respell", *command], env=os.environ | {"NODE_RANK": "1"}
    ) as other:
        try:
            main(command)
            assert other.wait(60) == 0
        finally:
            other.kill()
    assert len((tmp_path / "history.jsonl").read_text().splitlines()) == 1
    assert json.loads((tmp_path / "metrics.json").read_text())["test"]["lines"] == 21


def test_several_machines_need_an_address(quick, tmp_path):
    with pytest.raises(SystemExit, match="needs MASTER_ADDR"):
        main(["train", *quick, "trainer.num_nodes=2", f"out={tmp_path}"])
