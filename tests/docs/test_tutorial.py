import json
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(sh|console)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
CORRECTIONS = dict(re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE, re.MULTILINE))
RESPELL = [sys.executable, "-m", "respell"]
SHORTER = "model.network.members=1 model.schedule.learning_rate=0.015 model.schedule.warmup_steps=10"


def shell(commands, folder):
    commands = commands.replace("experiment=demo", f"experiment=demo {SHORTER}")
    script = f'respell() {{ {shlex.join(RESPELL)} "$@"; }}\n{commands}'
    done = subprocess.run(["bash", "-e", "-c", script], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def serving(command, folder):
    """A connection to the server that the command starts, on any free port."""
    arguments = [*RESPELL, *shlex.split(command)[1:], "--port", "0"]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1]
            yield HTTPConnection("127.0.0.1", int(port))
        finally:
            server.terminate()


def proofread(server, letter, downloads):
    """Send what the page sends when the reader follows the tutorial."""

    def ask(path, body=None):
        server.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
        response = server.getresponse()
        assert response.status == 200, response.read()
        return response

    text = f"/api/texts/{json.load(ask(f'/api/texts?name={letter.name}', letter.read_bytes()))['id']}"
    for word in json.load(ask(text))["words"]:
        source, shown = ("".join(part for part, _ in word[side]) for side in ("source", "text"))
        if source in CORRECTIONS or word["doubtful"]:
            decision = {"word": word["number"], "text": CORRECTIONS.get(source, shown), "everywhere": False}
            ask(f"{text}/decide", json.dumps(decision)).read()
    for kind in ("corrected", "pairs"):
        download = ask(f"{text}/{kind}")
        (downloads / download.headers.get_filename()).write_bytes(download.read())


def test_the_tutorial_gives_the_edition_that_it_shows(tmp_path):
    for kind, block in BLOCKS:
        if kind == "console":
            command, shown = block.removeprefix("$ ").split("\n", 1)
            assert shell(command, tmp_path) == shown
        elif block.startswith("respell review"):
            with serving(block, tmp_path) as server:
                proofread(server, tmp_path / re.search(r"drop `(.+?)`", PAGE)[1], tmp_path)
        else:
            shell(block, tmp_path)
    assert BLOCKS[-1][0] == "console"
    draft = (tmp_path / "draft" / "second.txt").read_text()
    assert "un-\ncle" in draft and "moneth" in draft
