"""A model in the user's own package."""

import json
import shutil
import sys

import pytest

import respell
from respell.commands.main import main
from respell.review.server import open_app

CODE = """
from respell.normalization.models.tagger import MODEL as Tagger

class Mine(Tagger):
    pass

MODEL = Mine
"""


@pytest.fixture(scope="module")
def own(quick, tmp_path_factory):
    """A folder with the package `own_zoo`, its configs, and a run in which it was the reverse model too."""
    folder = tmp_path_factory.mktemp("own")
    for name in ("own_zoo", "conf/model"):
        (folder / name).mkdir(parents=True)
    (folder / "own_zoo" / "tagger.py").write_text(CODE)
    (folder / "conf/model/mine.yaml").write_text("defaults: [reverse_tagger, _self_]\nname: own_zoo.tagger\n")
    reverse = [
        "backnormalize=sample",
        "backnormalize.passes=1",
        "model@reverse=mine",
        "reverse.network.width=16",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        main(["train", "model=mine", "--config-dir", f"{folder}/conf", *quick, *reverse, f"out={folder}/run"])
    return folder


@pytest.fixture
def received(own, tmp_path, monkeypatch):
    """The run as another user gets it: its module can be imported, and has not been."""
    module = f"received_{tmp_path.name}"
    (tmp_path / f"{module}.py").write_text(CODE)
    monkeypatch.syspath_prepend(tmp_path)
    run = shutil.copytree(own / "run", tmp_path / "run")
    config = run / "model" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"model": f"{module}:Mine"}))
    return run, module


def test_the_folder_names_the_class_and_a_program_that_has_it_needs_no_trust(own):
    assert json.loads((own / "run/model/config.json").read_text())["model"] == "own_zoo.tagger:Mine"
    assert type(respell.load(own / "run").model).__name__ == "Mine"


@pytest.mark.parametrize("command", ["normalize", "evaluate", "train"])
def test_a_command_imports_the_code_only_when_it_is_trusted(received, quick, toy_file, tmp_path, command):
    run, module = received
    (tmp_path / "in.txt").write_text("the svn\n")
    *arguments, trust = {
        "normalize": [f"{tmp_path}/in.txt", f"--model={run}", f"--output={tmp_path}/out.txt", "--trust-code"],
        "evaluate": [f"checkpoint={run}", f"data.test={toy_file}", f"out={tmp_path}/out", "trust_code=true"],
        "train": [f"init={run}", *quick, f"out={tmp_path}/out", "trust_code=true"],
    }[command]
    with pytest.raises(SystemExit, match=f"would import and run '{module}:Mine'.*{trust}"):
        main([command, *arguments])
    assert module not in sys.modules
    main([command, *arguments, trust])
    assert module in sys.modules


def test_review_imports_the_code_only_when_it_is_trusted(received):
    run, module = received
    with pytest.raises(SystemExit, match="--trust-code"):
        main(["review", str(run)])
    assert module not in sys.modules
    with open_app(run, trust_code=True):
        assert module in sys.modules


def test_a_package_that_is_missing_gets_one_line(quick, tmp_path):
    with pytest.raises(SystemExit, match=r"No module named 'nowhere'.*PYTHONPATH"):
        main(["train", *quick, "model.name=nowhere.model", f"out={tmp_path}"])
