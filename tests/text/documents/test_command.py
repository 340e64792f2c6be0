import json
import select
import subprocess
import sys
from pathlib import Path

import pytest

from respell.text.documents.xml.markup import MAX_DEPTH, MAX_PIECES
from respell.text.files import MAX_FILE, MAX_LINE

# The command in a process of its own, under caps on memory and processor time, with a model that shouts.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
import respell
from respell.commands.main import main

class Shout:
    only_languages = ()

    def normalize(self, lines):
        return [line.upper() for line in lines]

respell.load = lambda *arguments: Shout()
main(["normalize", *sys.argv[1:]])
assert not {"torch", "openpyxl", "tqdm"} & set(sys.modules)
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")), file=sys.stderr)
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def capped(*arguments):
    return subprocess.run(
        [sys.executable, "-c", CAPPED, *map(str, arguments)], capture_output=True, text=True
    )


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def tree(folder="."):
    return {str(path): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


def test_standard_input_and_files(normalize):
    assert normalize(stdin=b"vnd\r\n") == "und\r\n"
    assert normalize() == ""
    assert normalize(stdin=b"<TEI n='vnd'>vnd</TEI>") == "<TEI n='vnd'>und</TEI>"
    assert normalize("--column", "b", stdin=b"a,b\nvnd,vnd\n") == "a,b\nvnd,und\n"
    write({"a.txt": "vnd", "b.txt": "\ufeffseyn\n"})
    assert normalize("a.txt", "b.txt") == "und\nsein\n"


def test_a_table_is_known_by_its_content(normalize):
    write({"excel.txt": "id\tText\nvnd\tvnd\n", "one.csv": 'text\n"vnd, so"\nzwey\n'})
    assert normalize("excel.txt", "--column", "text") == "id\tText\nvnd\tund\n"
    assert normalize("one.csv", "--into", "new") == 'text,new\n"vnd, so","und, so"\nzwey,"zwei, drei"\n'


def test_a_folder_is_mirrored(normalize):
    write(
        {"in/a.txt": "vnd", "in/empty.txt": "", "in/deep/b.xml": "<p n='vnd'>vnd</p>", "in/scan.png": "vnd"}
    )
    expected = {"in/out/a.txt": "und", "in/out/empty.txt": "", "in/out/deep/b.xml": "<p n='vnd'>und</p>"}
    for _ in range(2):
        normalize("in", "-o", "in/out", "--force")
        assert tree("in/out") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.txt -o old.txt", "old.txt: exists already"),
        ("a.txt -o ./a.txt --force", "a.txt: is an input"),
        ("a.txt --alignment a.txt --force", "a.txt: is an input"),
        ("in -o in --force", "is an input"),
        ("a.txt in/a.txt -o out", "two results"),
        ("in", "needs --output"),
        ("a.txt --column text", "reads as text, but the column option"),
        ("a.txt --into new", "reads as text, but the into option"),
        ("absent.txt", "no such file"),
        ("letter.docx", "cannot read .docx"),
        ("bad.xml -o old.txt --force --alignment new.jsonl", "bad.xml, line 1: not well-formed"),
        ("bad.xml --in-place", "not well-formed"),
        ("a.txt --encoding ascii -o new.txt", "a.txt: not ascii text"),
        ("a.txt --output-encoding nope", "unknown encoding"),
        ("a.txt --output-encoding latin-1 -o new.txt", "'ṡ', which latin-1 cannot write"),
    ],
)
def test_a_refusal_changes_no_file(normalize, arguments, message):
    write({"a.txt": "ſo", "in/a.txt": "vnd", "old.txt": "old", "bad.xml": "<p>vnd", "letter.docx": ""})
    before = tree()
    with pytest.raises(SystemExit, match=message):
        normalize(*arguments.split())
    assert tree() == before


def test_a_failure_after_the_first_batch_leaves_no_part_of_a_file(normalize):
    Path("a.txt").write_bytes(b"unchanged-and-rather-long\n" * 10_000 + b"\xff")
    with pytest.raises(SystemExit, match="not utf-8"):
        normalize("a.txt", "-o", "b.txt")
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_a_bad_file_stops_a_folder_where_it_stands(normalize):
    write({"in/1.txt": "vnd", "in/2.xml": "<p>vnd", "in/3.txt": "vnd"})
    with pytest.raises(SystemExit, match=r"2\.xml"):
        normalize("in", "-o", "out")
    assert tree("out") == {"out/1.txt": "und"}


def test_the_output_has_the_encoding_of_the_input(normalize):
    normalize("--encoding", "cp1252", "-o", "a.txt", stdin="é vnd".encode("cp1252"))
    assert Path("a.txt").read_bytes() == "é und".encode("cp1252")
    assert normalize("a.txt", "--encoding", "cp1252", "--output-encoding", "utf-8") == "é und"


def test_rules_come_from_files(normalize):
    write({"keep.txt": "Schleiffer\n", "replace.csv": "Original;Normalized\nTheil;Stück\n"})
    rules = ["--keep", "keep.txt", "--replace", "replace.csv", "--protect", "<.*>", "--min-confidence", "0.7"]
    assert normalize(*rules, stdin=b"Schleiffer vnd Theil <vnd> seyn") == "Schleiffer und Stück <vnd> seyn"


def test_alignment(normalize):
    first, second = map(json.loads, normalize("--alignment", "-", stdin=b"\nsoltu seyn\n").splitlines())
    assert (first["line"], first["words"], second["target"]) == (1, [], "sollst du sein")
    assert second["words"][1] == {
        "source": "seyn",
        "target": "sein",
        "source_span": [6, 10],
        "target_span": [10, 14],
        "confidence": 0.6,
        "alternatives": [{"text": "seien", "probability": 0.3}],
    }
    write({"a.xml": "<p>\nvnd <foreign>vnd</foreign></p>"})
    assert normalize("a.xml", "--alignment", "a.jsonl") == "<p>\nund <foreign>vnd</foreign></p>"
    record = json.loads(Path("a.jsonl").read_text())
    assert (record["file"], record["line"], record["target"]) == ("a.xml", 2, "und vnd")


@linux
def test_a_slow_pipe_is_answered_line_by_line():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", CAPPED], text=True, **pipes) as process:
        for line in ("one\n", "two\n"):
            print(line, end="", file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == line.upper()
        process.communicate()
    assert process.returncode == 0


@linux
def test_memory_is_flat_from_5_to_50_megabytes(tmp_path):
    peaks = []
    for megabytes in (5, 50):
        (tmp_path / "in.txt").write_bytes((b"vnd so " * 57 + b"\n") * (2500 * megabytes))
        peaks.append(int(capped(tmp_path / "in.txt", "-o", tmp_path / "out.txt", "--force").stderr))
        assert (tmp_path / "out.txt").stat().st_size == megabytes * 10**6
    assert peaks[1] < 1.1 * peaks[0]


@linux
@pytest.mark.parametrize(
    ("name", "start", "size", "message"),
    [
        ("line.txt", "", 10**9, f"line 1: longer than the limit of {MAX_LINE:,} characters"),
        ("deep.xml", "<a>" * 100_000, 0, f"deeper than the limit of {MAX_DEPTH:,} elements"),
        ("comment.xml", "<a><!--" + "x" * 2 * MAX_LINE, 0, "a tag or comment is longer than the limit"),
        ("word.xml", "<p>" + "." * 2 * MAX_PIECES, 0, "a passage is longer than the limit"),
        ("keep.csv", "", MAX_FILE + 1, "larger than the limit of 1,000 MB"),
    ],
    ids=["line", "depth", "comment", "passage", "size"],
)
def test_input_past_a_limit_is_refused(tmp_path, name, start, size, message):
    with (tmp_path / name).open("w") as file:
        file.write(start)
        file.truncate(size or None)  # a sparse file takes no room
    result = capped(*["--keep"] * name.startswith("keep"), tmp_path / name)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
