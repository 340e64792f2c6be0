import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import respell

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links and signals")

# The command with few file descriptors, and a model that shows how often it has seen a line. It sends itself a
# signal at the given call of the model, or of a function that writes files.
STOPPED = """
import os, resource, shutil, signal, sys
import respell
from respell.commands.main import main

class Model:
    only_languages = ()

    def normalize(self, lines):
        return [line + "!" for line in lines]

owner, name, count, number = sys.argv[1:]
owner, calls = globals()[owner], []
function = getattr(owner, name)

def stopping(*arguments):
    calls.append(name)
    if len(calls) == int(count):
        if name == "copyfile":
            os.truncate(arguments[1], 0)
        os.kill(os.getpid(), int(number))
    return function(*arguments)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
setattr(owner, name, stopping)
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
respell.load = lambda *arguments: Model()
main(["normalize", ".", "--in-place"])
"""


def stopped(*step):
    return subprocess.run([sys.executable, "-c", STOPPED, *map(str, step)], capture_output=True).returncode


def tree():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def folder(normalize):
    for name in ("1.txt", "2.txt", "sub/3.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("vnd\n")
    os.link("2.txt", "sub/link.txt")
    return tree()


@pytest.mark.parametrize(
    ("last", "arguments", "message"),
    [
        ("é".encode("cp1252"), [], "not utf-8"),
        ("ſo".encode(), ["--output-encoding", "ascii"], "cannot write"),
    ],
)
def test_a_bad_last_file_leaves_all_as_they_were(normalize, folder, last, arguments, message):
    Path("1.txt").write_text(("vnd " + "o" * 95 + "\n") * 3000)  # more than a batch
    Path("z.txt").write_bytes(last)
    before = tree()
    with pytest.raises(SystemExit, match=message):
        normalize(".", "--in-place", *arguments)
    assert tree() == before


@pytest.mark.parametrize("arguments", [". --in-place", "1.txt -o sub/3.txt --force"])
@pytest.mark.parametrize("protected", ["sub/3.txt", "sub"])
def test_what_is_read_only_is_refused_before_any_work(normalize, folder, monkeypatch, arguments, protected):
    monkeypatch.delattr(respell, "load")
    Path(protected).chmod(0o555)
    with pytest.raises(SystemExit, match=r"3\.txt: .*is read-only"):
        normalize(*arguments.split())
    assert tree() == folder


def test_mode_owner_and_links_stay_and_an_unchanged_file_is_not_touched(normalize, folder):
    def facts(name):
        status = Path(name).stat()
        return status.st_mode, status.st_uid, status.st_gid, status.st_nlink

    Path("symbolic.txt").symlink_to("1.txt")
    Path("same.txt").write_text("und\n")
    os.utime("same.txt", (1, 1))
    Path("1.txt").chmod(0o640)
    if os.geteuid() == 0:
        os.chown("1.txt", 12, 34)
    before = {name: facts(name) for name in tree()}
    normalize(".", "--in-place")
    assert tree() == dict.fromkeys(before, b"und\n")
    assert {name: facts(name) for name in before} == before
    assert Path("symbolic.txt").is_symlink()
    assert Path("same.txt").stat().st_mtime == 1


def test_a_failure_to_replace_one_file_restores_the_others(normalize, folder, monkeypatch):
    replace = os.replace

    def failing(source, target):
        if Path(target).name == "3.txt":
            raise PermissionError(13, "in use", target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(SystemExit, match="in use"):
        normalize(".", "--in-place")
    assert tree() == folder


def test_an_edit_during_the_run_is_not_overwritten(normalize, folder, dictionary, monkeypatch):
    class Slow(dictionary):
        def analyze(self, lines):
            Path("sub/3.txt").write_text("edited")
            return super().analyze(lines)

    monkeypatch.setattr(respell, "load", lambda *_: Slow())
    with pytest.raises(SystemExit, match=r"3\.txt: another program changed it"):
        normalize(".", "--in-place")
    assert tree() == folder | {"sub/3.txt": b"edited"}


@pytest.mark.parametrize(
    ("step", "number", "untouched"),
    [
        ("Model normalize 1", "SIGKILL", True),
        ("os fsync 2", "SIGINT", True),
        ("os replace 3", "SIGTERM", True),
        ("os fsync 2", "SIGKILL", False),
        ("os replace 3", "SIGKILL", False),
        ("shutil copyfile 1", "SIGKILL", False),
    ],
)
def test_a_retry_after_a_signal_normalizes_each_file_once(folder, step, number, untouched):
    assert stopped(*step.split(), getattr(signal, number).value) != 0
    assert (tree() == folder) == untouched
    assert stopped("os", "replace", 0, 0) == 0
    assert tree() == dict.fromkeys(folder, b"vnd!\n")


def test_more_files_than_descriptors(folder):
    for number in range(100):
        Path(f"page{number}.txt").write_text("vnd\n")
    assert stopped("os", "replace", 0, 0) == 0
    assert set(tree().values()) == {b"vnd!\n"}
