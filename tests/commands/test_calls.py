"""`respell.train`, `respell.evaluate` and `respell.cluster`."""

import inspect
import io
import json
import os
import pickle
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import respell
from respell.commands.hydra_support.launch import CONF
from respell.commands.main import main
from respell.commands.train import prepare
from respell.reports.settings import read_settings
from respell.runs.collection import find_runs
from respell.runs.folder import read_record
from respell.text.pairs import read_pairs
from respell.text.rules import Rules

APP = """
import argparse, logging, os, random, signal, sys, warnings
import hydra, numpy, torch, wandb
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf
import respell

argparse.ArgumentParser._check_help = lambda *_: None  # as docs/python.md says
ConfigStore.instance().store("train", {"mine": "${sample:}", "words": {"min_frequency": 1}})
OmegaConf.register_new_resolver("sample", lambda: "mine")

def state():
    root, own = logging.getLogger(), logging.getLogger("respell")
    return (
        os.getcwd(), dict(os.environ), list(sys.argv), list(warnings.filters), signal.getsignal(signal.SIGINT),
        list(root.handlers), root.level, list(own.handlers), own.level, torch.get_num_threads(),
        torch.get_rng_state().tolist(), random.getstate(), numpy.random.get_state()[1].tolist(),
        torch.are_deterministic_algorithms_enabled(), HydraConfig.get().job.name, hydra.version.getbase(),
        hydra.compose("train").mine, wandb.run,
    )

@hydra.main(config_name="train", version_base="1.2")
def app(config):
    pairs, before = [("vnd so", "und so"), ("vns", "uns"), ("haus", "haus")], state()
    model = respell.train(pairs, "debug=fast_dev_run", trainer={"deterministic": True})
    labels = [("huys", "huis", "ORT"), ("huis", "huijs", "UNREL")]
    respell.cluster(["huys huis huijs"], words=config.words, labels=labels)
    assert not os.listdir()
    respell.evaluate(model, pairs, out="../first")
    assert state() == before, [(a, b) for a, b in zip(state(), before) if a != b]
    with wandb.init(mode="offline", dir="..", config={"own": 1}) as run:
        respell.train(pairs, trainer={"fast_dev_run": True}, out="../second")
        run.log({"still": 1})
        assert wandb.run is run and dict(run.config) == {"own": 1}
        os.environ["WANDB_RUN_ID"] = run.id  # as under `wandb.agent`
        respell.evaluate(model, pairs)
        assert run.summary["final/test/lines"] == 3

app()
"""


@pytest.fixture(scope="module")
def frame(toy_pairs):
    return pd.DataFrame([pair[:3] for pair in toy_pairs], columns=["source", "target", "tag"])


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_data_frame_trains_the_commands_model(train, frame, toy_model):
    normalizer = respell.train(frame[["tag", "target", "source"]], *train.arguments[1:], out="run")
    for name in ("model/weights.safetensors", "model/reranker.safetensors", "metrics.json"):
        assert Path("run", name).read_bytes() == (toy_model.parent / name).read_bytes()
    assert normalizer.normalize(["the svn"]) == ["the sun"]
    before = sorted(Path("run").rglob("*"))
    with pytest.raises(respell.RespellError, match="holds a finished run"):
        respell.train(frame[:50], out="run")
    assert sorted(Path("run").rglob("*")) == before


def test_a_normalizer_is_fine_tuned_and_no_file_is_left(toy_model, toy_pairs):
    pairs = (pair[:2] for pair in toy_pairs[:20])
    tuned = respell.train(pairs, init=respell.load(toy_model), debug="fast_dev_run", seed=np.int64(1))
    assert not any(Path().iterdir())
    with pytest.raises(respell.RespellError, match="its own network"):
        respell.train([("a", "b")], "model.network.width=7", init=tuned)
    assert pickle.loads(pickle.dumps(tuned)).normalize(["the phan"]) == ["the fan"]


def test_a_corpus_and_answers_in_memory_need_no_pairs():
    lines = (Path(respell.__file__).parent / "samples/english-train.tsv").read_text().splitlines()
    texts, modern = zip(*(line.split("\t")[:2] for line in lines), strict=True)
    normalizer = respell.train(
        corpus=texts * 2, language="en", mono=Counter(" ".join(modern).split()), answers={"the": "thee"}
    )
    assert normalizer.normalize(["the loue"]) == ["thee love"]


def test_every_text_arrives_as_it_was_given():
    pairs = [("source", "target"), ("nan", "null"), ('"a\tb', "=1+1"), ("#x\ny", "NA"), ("${x}", 1611)]
    respell.evaluate(pairs=pairs, predictions=["a\nb", "", "c", "d", "e"], out="run")
    kept = read_pairs(Path(read_record(Path("run"))["config"]["data"]["test"]))
    assert [pair[:2] for pair in kept] == [(source, str(target)) for source, target in pairs]


def test_a_normalizer_is_scored_with_its_rules_and_a_folder_as_by_the_command(toy_model, toy_file, frame):
    main(["evaluate", f"checkpoint={toy_model}", f"data.test={toy_file}", "out=run"])
    renamed = frame.rename(columns={"source": "a", "target": "b"})
    scores = respell.evaluate(toy_model, renamed, "data.source_column=a", data={"target_column": "b"})
    assert scores == json.loads(Path("run/metrics.json").read_text())
    pairs = [{"source": "the svn", "target": "the svn"}]
    assert respell.evaluate(respell.load(toy_model, Rules(keep=["svn"])), pairs)["test"]["cer"] == 0


def test_texts_and_counts_are_clustered_and_the_command_goes_on():
    path = Path(respell.__file__).parent / "samples/variants.txt"
    found = respell.cluster(pd.DataFrame({"text": path.read_text().splitlines()}), out="run")
    assert found == respell.cluster([str(path)])
    main(["cluster", "out=run"])
    assert {each.name: list(each.words) for each in found} == json.loads(
        Path("run/clusters.json").read_text()
    )
    labels = [("nan", "nen", "ORT"), ("nan", "null", "UNREL")]
    [only] = respell.cluster(Counter(nan=5, nen=3, null=2), labels=labels)
    assert (only.words, only.frequencies) == (("nan", "nen"), (5, 3))


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ([pd.read_csv(io.StringIO("source,target\na,b\nnan,nen"))], {}, "row 2: the source.*keep_default_na"),
        ([[("a", "b"), ("c", None)]], {}, "row 2: the target is a missing value"),
        ([[("a", 1.5)]], {}, "1.5, not a text"),
        ([[("a", "b"), "cd"]], {}, r"row 2: expected \(source, target, tag\)"),
        ([pd.DataFrame({"x": ["a"], "y": ["b"]})], {}, "no column 'source', but 'x', 'y'"),
        ([[]], {}, "is empty"),
        ([["a"], ["b"]], {}, "expected KEY=VALUE"),
        ([], {}, "no training data"),
        (["nowhere.tsv"], {}, "nowhere.tsv: no such file"),
        (["experiment=demo"], {"epochs": 3}, "did you mean model.schedule.epochs"),
        (["experiment=demo"], {"model": {"schedule": {"epoch": 3}}}, "did you mean model.schedule.epochs"),
        (["experiment=demo"], {"tokenizer.vocab_ratio": 2}, "the tagger has no tokenizer"),
        (["experiment=demo"], {"model.schedule.epochs": "many"}, "many"),
        (["experiment=demo"], {"callbacks": [object()]}, "_target_"),
        (["experiment=figure2"], {}, "make a sweep"),
        (["experiment=demo", "hydra/launcher=joblib"], {}, "no effect"),
    ],
)
def test_mistakes_give_one_line(arguments, settings, message):
    with pytest.raises(respell.RespellError, match=message) as caught:
        respell.train(*arguments, **settings)
    assert "\n" not in str(caught.value)
    assert not any(Path().iterdir())


def test_a_report_groups_a_loops_runs_by_their_data():
    for seed in (0, 1):
        for guess in "ab":
            respell.evaluate(pairs=[("a", "b")], predictions=[guess], out=f"runs/{guess}{seed}")
    settings, _ = read_settings(find_runs(Path("runs"), ["evaluate"]))
    assert settings["predictions"].nunique() == 2


def test_a_users_configs_are_found_and_checked():
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/short.yaml").write_text("# @package _global_\nepochs: 3\n")
    with pytest.raises(respell.RespellError, match=r"did you mean model\.schedule\.epochs"):
        respell.train(experiment="short", config_dir="mine")


def test_a_hydra_app_with_its_own_wandb_run_finds_all_as_it_was(tmp_path):
    Path("app.py").write_text(APP)
    arguments = "hydra.run.dir=work", "hydra.job.chdir=true", "hydra.output_subdir=null"
    logging = "hydra/job_logging=stdout"
    environment = os.environ | {
        "WANDB_MODE": "offline",
        "WANDB_ERROR_REPORTING": "false",
        "HYDRA_FULL_ERROR": "1",
    }
    environment["PYTHONPATH"] = str(Path(respell.__file__).parents[1])
    subprocess.run([sys.executable, "app.py", *arguments, logging], env=environment, check=True)
    assert len(list(tmp_path.rglob("offline-run-*"))) == 3


def test_the_manuals_examples_run():
    page = (CONF.parent / "docs/python.md").read_text(encoding="utf-8")
    [code] = [each for each in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "respell.train" in each]
    exec(code, names := {})
    assert names["scores"]["test"]["lines"] == 1
    assert names["clusters"]


@pytest.mark.parametrize("call", [respell.load, respell.train, respell.evaluate, respell.cluster, prepare])
def test_the_signatures_can_be_inspected(call):
    assert inspect.signature(call).parameters
