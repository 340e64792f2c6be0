import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import respell
from respell.commands.main import main


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("respell tr", ["train"]),
        ("respell train model=transf", ["model=transformer", "model=transformer_small"]),
        (
            "respell train -m data.train=año.tsv seed=0,1 model=transformer model.network.he",
            ["model.network.heads="],
        ),
        ("respell train --config-dir mine model=ow", ["model=own"]),
        ("respell train data.train=a", ["data.train=año.tsv"]),
        ("respell train model=nothing seed=( model.x", []),
        ("respell cluster words.min", ["words.min_frequency="]),
        ("respell review --po", ["--port"]),
    ],
)
def test_a_line_is_completed(line, offers, tmp_path, monkeypatch, capsys):
    (tmp_path / "mine" / "model").mkdir(parents=True)
    (tmp_path / "mine" / "model" / "own.yaml").touch()
    (tmp_path / "año.tsv").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMP_LINE", line)
    monkeypatch.setenv("PYTHON_COLORS", "1")  # argparse then colours the flags in its help
    main(["-sc", "query=bash"])
    assert capsys.readouterr().out.split() == offers


def test_bash_completes_with_the_installed_script():
    script = """eval "$(respell -sc install=bash)"; complete -p respell
COMP_LINE="respell train data=lig" COMP_POINT=22 COMP_CWORD=2; hydra_bash_completion; echo "${COMPREPLY[@]}"
"""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path}, text=True)
    assert shown.split()[-3:] == ["hydra_bash_completion", "respell", "data=ligurian"]


def test_the_version_is_the_installed_one():
    assert respell.__version__ == version("respell")
    assert not hasattr(respell, "__verison__")
