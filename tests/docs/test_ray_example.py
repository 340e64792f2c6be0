import os
import subprocess
import sys
from pathlib import Path

import pytest

from respell.commands.main import main

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "ray_data.py"


def test_the_ray_example_gives_the_commands_files_and_goes_on(tmp_path, monkeypatch):
    pytest.importorskip("ray.data")
    monkeypatch.chdir(tmp_path)
    for folder in ("in/sub", "ray"):
        Path(folder).mkdir(parents=True)
    for name in ("1.txt", "2.txt", "sub/3.xml"):
        Path("in", name).write_text("<p>Ûnn-a rondaninn-a</p>\n")
    Path("ray/1.txt").write_text("done")
    command = [sys.executable, EXAMPLE, "in", "ray", "--workers", "1"]
    environment = os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert "normalized 2 files" in done.stdout, done.stderr
    assert "1 of 3 files are done already" in done.stdout
    main(["normalize", "in", "-o", "one"])
    assert Path("ray/1.txt").read_text() == "done"
    for name in ("2.txt", "sub/3.xml"):
        assert Path("ray", name).read_text() == Path("one", name).read_text() != Path("in", name).read_text()
