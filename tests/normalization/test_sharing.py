"""Model cards, ready models by name, and models from a hub that runs on this machine."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from flask import Flask, Response
from huggingface_hub import ModelCard, constants
from werkzeug.serving import make_server

import respell
from respell import bundled
from respell.commands.main import main
from respell.normalization.cards import About, read_card
from respell.normalization.data.named import Splits
from respell.normalization.training.provenance import card_of
from respell.review.server import open_app

QUICK = ("trainer.max_epochs=1", "model.rerank=false")


@pytest.fixture
def hub(toy_model, tmp_path, monkeypatch):
    """The hub's `repositories`, by name and revision, and the `requests` that it has answered."""
    app = Flask("hub")
    app.repositories, app.requests = {("me/toy", "main"): toy_model}, []

    def commit(folder):
        return hashlib.sha1(bytes(folder)).hexdigest()

    @app.get("/<owner>/<name>/resolve/<revision>/<file>")
    def resolve(owner, name, revision, file):
        app.requests.append(file)
        for (repository, branch), folder in app.repositories.items():
            if repository == f"{owner}/{name}" and revision in (branch, commit(folder)):
                content = (folder / file).read_bytes()
                headers = {"X-Repo-Commit": commit(folder), "ETag": hashlib.sha1(content).hexdigest()}
                return Response(content, headers=headers)
        return Response(status=404, headers={"X-Error-Code": "RepoNotFound"})

    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    # The library has read HF_ENDPOINT and its kin already.
    endpoint = f"http://127.0.0.1:{server.port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
    for name, value in {
        "ENDPOINT": endpoint,
        "HUGGINGFACE_CO_URL_TEMPLATE": template,
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_ETAG_TIMEOUT": constants.DEFAULT_ETAG_TIMEOUT,
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.chdir(tmp_path)
    yield app
    server.shutdown()
    server.server_close()


def test_the_card_has_the_scores_and_no_path_or_word_of_the_data(toy_model, toy_file):
    text = (toy_model / "README.md").read_text(encoding="utf-8")
    card, metrics = ModelCard(text).data, json.loads((toy_model.parent / "metrics.json").read_text())
    assert (card.library_name, card.license, card.respell_version) == ("respell", None, respell.__version__)
    scores = {each.metric_type: each.metric_value for each in card.eval_results}
    assert scores == {key: round(metrics["valid"][key], 2) for key in ("cer", "wer", "word_accuracy")}
    assert "`reranker.safetensors`: every word" in text
    assert not [each for each in (toy_file.name, toy_model.parent.name, "svn", "lady") if each in text]


def test_the_user_fills_the_card_in_and_a_new_run_replaces_it(train, toy_model, tmp_path):
    train(tmp_path, *QUICK, f"init={toy_model}", "card.license=mit", "card.language=no", "card.period=1600")
    path = tmp_path / "model" / "README.md"
    assert read_card(path.parent).items() >= {"license": "mit", "language": "no", "period": "1600"}.items()
    assert toy_model.parent.name not in path.read_text(encoding="utf-8")
    train(tmp_path, *QUICK, "overwrite=true")
    assert "license" not in read_card(path.parent)


@pytest.mark.parametrize(
    ("changes", "init", "license"),
    [
        ({}, None, "cc-by-3.0"),
        ({"mono": "mine.txt"}, None, None),
        ({"train": "mine.tsv"}, None, None),
        ({}, Path("mine"), None),
    ],
)
def test_a_named_set_gives_its_licence_to_a_model_of_it_alone(data_settings, changes, init, license):
    data = data_settings(name="histnorm", part="german/german-ridges", **changes)
    assert card_of(About(), respell.load().model, data, Splits([]), init, {}).about.license == license


def test_a_model_loads_from_the_hub_and_then_from_the_cache(hub, monkeypatch):
    assert respell.load("hf:me/toy").normalize(["the svn"]) == ["the sun"]
    assert "weights.safetensors" in hub.requests
    hub.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert respell.load("hf:me/toy").normalize(["the svn"]) == ["the sun"]
    assert hub.requests == []


def test_the_hub_is_the_one_in_hf_endpoint_and_other_models_need_no_client(hub, tmp_path):
    program = """
import sys, respell
respell.load("ligurian")
assert "huggingface_hub" not in sys.modules
assert respell.load("hf:me/toy").normalize(["svn"]) == ["sun"]
"""
    others = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    own = {"HF_ENDPOINT": constants.ENDPOINT, "HF_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=others | own, check=True)
    assert "weights.safetensors" in hub.requests


def test_a_revision_can_be_named(hub):
    hub.repositories["me/toy", "v1"] = bundled.BUNDLED
    assert respell.load("hf:me/toy@v1").normalize(["Ûnn-a"]) == ["Unna"]


def test_every_command_takes_a_model_from_the_hub(hub, train, toy_file, tmp_path):
    Path("old.txt").write_text("the svn\n")
    main(["normalize", "--model", "hf:me/toy", "old.txt", "-o", "new.txt"])
    assert Path("new.txt").read_text() == "the sun\n"
    main(["evaluate", "checkpoint=hf:me/toy", f"data.test={toy_file}", "out=scores"])
    assert json.loads(Path("scores/metrics.json").read_text())["test"]["cer"] < 1
    train(tmp_path / "tuned", *QUICK, "init=hf:me/toy")
    assert "Fine-tuned from: `hf:me/toy`" in Path("tuned/model/README.md").read_text(encoding="utf-8")
    with open_app(Path("hf:me/toy")) as app:
        assert "proofreading" in app.blueprints
    assert Path("hf_me_toy.proofreading.sqlite").is_file()


def test_mistakes_get_one_line_and_only_hf_names_reach_the_hub(hub, tmp_path):
    for name, message in {
        "me/toy": r"no ready model .*ligurian.*hf:OWNER/NAME",
        "hf:toy": "write hf:",
    }.items():
        with pytest.raises(respell.RespellError, match=message):
            respell.load(name)
    assert hub.requests == []
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    hub.repositories["me/t5", "main"] = tmp_path
    for name, message in {"hf:me/t5": "model=pretrained", "hf:me/absent": "cannot download config"}.items():
        with pytest.raises(respell.RespellError, match=message) as caught:
            respell.load(name)
        assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("English", "english"),
        ("frensh", "french"),
        ("slovenian", "slovene"),
        ("nl", "dutch"),
        ("ger", "german"),
    ],
)
def test_a_mistaken_name_is_answered_with_the_right_one(name, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(respell.RespellError, match=f"did you mean {meant}"):
        respell.load(name)


def test_a_users_folder_wins_over_a_ready_model(toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [respell.load(name).normalize(["Ûnn-a"]) for name in ("ligurian", "bundled")] == [["Unna"]] * 2
    Path("ligurian").mkdir()
    Path("ligurian/letter.txt").write_text("Ûnn-a")
    assert respell.load("ligurian").normalize(["Ûnn-a"]) == ["Unna"]
    Path("ligurian/run.json").write_text("{}")  # a training that has not finished
    with pytest.raises(respell.RespellError, match="hides the ready model"):
        respell.load("ligurian")
    shutil.copytree(toy_model, "ligurian", dirs_exist_ok=True)
    assert respell.load("ligurian").normalize(["svn"]) == ["sun"]


def test_any_model_in_the_package_is_listed_and_loads_by_name(toy_model, tmp_path, monkeypatch, capsys):
    shutil.copytree(toy_model, tmp_path / "toy")
    shutil.copytree(bundled.BUNDLED, tmp_path / "ligurian")
    monkeypatch.setattr(bundled, "HOME", tmp_path)
    main(["models"])
    _, ligurian, toy, *_ = (" ".join(line.split()) for line in capsys.readouterr().out.splitlines())
    assert ligurian.startswith("ligurian 1846–1909 Lusito, Ferrante and Maillard 2023 cc-by-4.0 word error")
    assert toy.startswith("toy - - - word error") and toy.endswith("% (validation)")
    assert respell.load("toy").normalize(["svn"]) == ["sun"]
