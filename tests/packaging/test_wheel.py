import json
import os
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[2]


def test_a_built_wheel_works_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    install = [
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        ROOT,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True)

    def run(*arguments, text=None):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, input=text, capture_output=True, check=True
        ).stdout

    assert (
        str(site) in run("-c", "from respell.commands.hydra_support.launch import CONF; print(CONF)").decode()
    )
    run(site / "bin" / "respell", "train", "experiment=demo", "trainer.max_epochs=1", "out=demo")
    assert json.loads((tmp_path / "demo" / "metrics.json").read_text())["test"]["lines"] == 8
    assert run(site / "bin" / "respell", "normalize", text="Ûnn-a\n".encode()) == b"Unna\n"


def test_no_range_admits_a_major_version_after_the_tested_one():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().lower().splitlines()
    tested = dict(line.partition(";")[0].split("==") for line in lines if not line.startswith("#"))
    for wanted in map(
        Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())
    ):
        if wanted.name != "respell":
            version = Version(tested[wanted.name.lower()])
            assert version in wanted.specifier, wanted
            assert str(version.major + 1) not in wanted.specifier, wanted
