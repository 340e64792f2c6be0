"""`--jobs` gives what one process gives, and goes on after any stop. Workers are real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from respell.commands.main import main
from respell.text.documents.parallel import PROGRESS
from respell.text.documents.parallel.progress import Progress
from respell.text.documents.parallel.tasks import share_out

RULES = ["--model", "none", "--replace", "rules.tsv"]
STALL = "a" * 60
"""With the pattern below, a line that takes for ever."""
linux = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")


@pytest.fixture(autouse=True)
def corpus(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("in/sub").mkdir(parents=True)
    for number in range(1, 7):
        Path(f"in/{number}.txt").write_text(f"\ufeffvnd {number} ſo\r\n" * 300 + "vnd", newline="")
    Path("in/sub/7.xml").write_text("<p>vnd &#8364; ſo</p>", encoding="utf-16")
    Path("in/sub/8.txt").touch()
    Path("rules.tsv").write_text("source\ttarget\nvnd\tund\nſo\tso\n")


@pytest.fixture
def run(capsysbinary):
    def run(arguments, rules=RULES):
        main(["normalize", *rules, *arguments.split()])
        return capsysbinary.readouterr()

    return run


def tree(folder="."):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def stamps():
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in Path("out").glob("*.txt")}


@pytest.mark.parametrize(
    "arguments",
    [
        "in -o out --summary changes.csv --alignment words.jsonl",
        "in --to text -o book.txt --output-encoding utf-16",
        "in/1.txt in/sub/8.txt in/2.txt",
        "in --in-place --alignment -",
    ],
)
def test_two_workers_give_what_one_process_gives(run, tmp_path_factory, monkeypatch, arguments):
    twin = shutil.copytree(".", tmp_path_factory.mktemp("twin") / "copy")
    expected = run(arguments), tree()
    monkeypatch.chdir(twin)
    assert (run(f"{arguments} --jobs 2"), tree()) == expected


def test_a_real_model_gives_the_same_text_summary_and_message(run):
    for number in range(1, 7):
        Path(f"in/{number}.txt").write_text("Ûnn-a rondaninn-a a s’è pösâ in sce-o teito\n" * number)
    Path("in/3.txt").write_text("Quibus rebus cognitis milites in castra reduxit et legatos ad regem misit.")
    one, two = (run(f"in -o {n} --summary {n}/changes.tsv {jobs}", []) for n, jobs in enumerate(["", "-j2"]))
    assert b"left 12 words" in one.err
    assert (one, tree("0")) == (two, tree("1"))


@pytest.fixture
def stopped(run):
    """A run that a bad file has stopped, and the mended file."""
    Path("in/4.txt").write_bytes(b"\xff")
    with pytest.raises(SystemExit, match=r"in.4\.txt: not utf-8"):
        run("in -o out -j2")
    assert sorted(path.name for path in stamps()) == ["1.txt", "2.txt", "3.txt"]
    Path("in/4.txt").write_text("vnd")
    return stamps()


def test_a_stopped_run_goes_on_and_clears_up(run, stopped):
    Path("out/2.txt").unlink()
    del stopped[Path("out/2.txt")]
    run("in -o out")
    assert stamps().items() > stopped.items()
    run("in -o one")
    assert tree("out") == tree("one")
    assert not Path("out", PROGRESS).exists()


@pytest.mark.parametrize(
    ("changed", "flags", "message"),
    [
        ("out/2.txt", "", "edited since it was written: out.2.txt.$"),
        ("out/4.txt", "", "not on record under this path: out.4.txt.$"),
        ("in/2.txt", "", "its input has changed: out.2.txt.$"),
        ("rules.tsv", "", "rules or options: out.1.txt, "),
        ("other.txt", "--output-encoding utf-16", "rules or options: out.1.txt, "),
    ],
)
def test_what_has_changed_is_neither_overwritten_nor_taken_for_done(run, stopped, changed, flags, message):
    Path(changed).write_text("source\ttarget\nvnd\tand\n")
    before = tree()
    with pytest.raises(SystemExit, match=message):
        run(f"in -o out -j1 {flags}")
    assert tree() == before
    run(f"in -o out -j1 --force {flags}")
    run(f"in -o one {flags}")
    assert tree("out") == tree("one")
    assert (stamps()[Path("out/1.txt")] == stopped[Path("out/1.txt")]) == ("1.txt" not in message)


def test_a_refusal_names_an_edited_result_among_the_outdated_ones(run, stopped):
    Path("out/3.txt").write_text("mine")
    Path("rules.tsv").write_text("vnd\tand\n")
    with pytest.raises(SystemExit, match=r"edited .*: out.3.txt; from .*rules.*: out.1.txt, out.2.txt.$"):
        run("in -o out")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("in", "in --summary OUT/changes.csv --alignment -"),
        ("in --summary OUT/changes.csv --alignment OUT/words.jsonl", "in"),
        ("HERE/in --alignment OUT/words.jsonl", "in --alignment OUT/words.jsonl"),
    ],
)
def test_reports_may_be_added_or_dropped_on_going_on(run, first, second):
    def into(out, flags):
        return run(f"{flags} -o OUT".replace("OUT", out).replace("HERE", str(Path.cwd())))

    Path("in/4.txt").write_bytes(b"\xff")
    with pytest.raises(SystemExit, match="not utf-8"):
        into("out", f"{first} -j1")
    before = stamps()
    Path("in/4.txt").write_text("vnd")
    assert (into("out", second), tree("out")) == (into("one", second), tree("one"))
    assert stamps().items() > before.items()


@pytest.fixture
def stopped_in_place(run):
    """With rules that show if a file is done twice."""
    Path("rules.tsv").write_text("source\ttarget\nvnd\tund\nund\tagain\n")
    Path("in/4.txt").write_bytes(b"\xff")
    with pytest.raises(SystemExit, match="not utf-8"):
        run("in --in-place -j2")
    assert Path("in/1.txt").read_text().endswith("vnd")
    Path("in/4.txt").write_text("vnd")


def test_a_record_that_a_killed_worker_did_not_finish_is_cleared_away(run, stopped_in_place):
    shutil.copy(Progress(Path("in")).file(Path("in/1.txt"), "json"), Path("in", PROGRESS, ".0123.tmp.json"))
    run("in --in-place -j1")
    assert not Path("in", PROGRESS).exists()


def last_words():
    return {path.read_text().split()[-1] for path in Path("in").glob("*.txt")}


@pytest.mark.parametrize("cleared", [[], ["text"], ["text", "json"]])
def test_files_in_place_are_replaced_once_or_not_at_all(run, stopped_in_place, monkeypatch, cleared):
    with monkeypatch.context() as killed_while_clearing_up:
        killed_while_clearing_up.setattr(Progress, "clear", lambda *_: None)
        run("in --in-place -j1")
    for number, kind in enumerate(cleared, 1):
        Progress(Path("in")).file(Path(f"in/{number}.txt"), kind).unlink()
    run("in --in-place -j1")
    assert last_words() == {"und"}
    assert not Path("in", PROGRESS).exists()


def test_a_file_that_was_replaced_is_not_done_again_for_a_report(run, stopped_in_place):
    run("in/1.txt --in-place")
    with pytest.raises(SystemExit, match=r"1\.txt: is normalized already"):
        run("in --in-place --summary changes.csv")
    run("in --in-place")
    assert last_words() == {"und"}


def test_the_record_of_a_dropped_report_is_cleared_away(run, monkeypatch):
    with monkeypatch.context() as killed_while_clearing_up:
        killed_while_clearing_up.setattr(Progress, "clear", lambda *_: None)
        run("in -o out -j1 --summary changes.csv")
    run("in -o out")
    assert not Path("out", PROGRESS).exists()


def test_one_file_that_was_replaced_meanwhile_does_not_stand_for_the_others(run, stopped_in_place):
    run("in/1.txt --in-place")
    run("in --in-place")
    assert last_words() == {"und"}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@contextmanager
def started(*flags):
    """The command and its workers, once the first file is done."""
    command = [sys.executable, "-m", "respell", "normalize", *RULES, "in", "-o", "out", "-j2", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command,
        **pipes,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            until(Path("out/1.txt").exists)
            children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
            yield (
                parent,
                [int(n) for n in children if b"spawn_main" in Path(f"/proc/{n}/cmdline").read_bytes()],
            )
            parent.wait(120)
            until(lambda: not any(map(is_running, children)))
        except BaseException:
            os.killpg(parent.pid, signal.SIGKILL)
            raise


@linux
def test_workers_end_with_a_killed_parent_and_the_command_goes_on(run):
    expected = run("in -o one --alignment -")
    with started("--alignment", "-") as (parent, workers):  # it waits for a reader
        assert len(workers) == 2
        with pytest.raises(SystemExit, match="another run is writing here"):
            run("in -o out --alignment - -j2")
        parent.kill()
    before = stamps()
    assert run("in -o out --alignment - -j2") == expected
    assert tree("out") == tree("one")
    assert stamps().items() > before.items()


@linux
@pytest.mark.parametrize("is_ctrl_c", [True, False])
def test_ctrl_c_or_a_killed_worker_stops_a_busy_run_cleanly(is_ctrl_c):
    Path("in/6.txt").write_text(STALL + " " * 5000)
    with started("--protect", "(a+)+b") as (parent, workers):
        if is_ctrl_c:
            os.killpg(parent.pid, signal.SIGINT)
        else:
            os.kill(workers[0], signal.SIGKILL)
        message = parent.communicate(timeout=120)[1].decode()
    assert parent.returncode == (130 if is_ctrl_c else 1)
    assert message.count("\n") == message.count("a worker was killed") == (not is_ctrl_c)


def test_a_huge_file_starts_first_and_gets_the_threads():
    sizes = {Path(str(number)): 10**8 if number == 50 else 10**4 for number in range(100)}
    huge, *rest = share_out(sizes, workers=4, threads=8)
    assert (huge.sources, huge.threads) == ([Path("50")], 8)
    assert [source for task in rest for source in task.sources] == [
        path for path in sizes if path.name != "50"
    ]
    assert {task.threads for task in rest} == {2}
