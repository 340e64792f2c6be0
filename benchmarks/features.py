"""CPU seconds of the commands around a model: on one line, on a book and on ten books.

python benchmarks/features.py

The book is the first 400,000 characters of the Bible of 1611.
Rules stand in for the model, whose time would hide the rest.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from respell.normalization.data.download import data_home

SIZES = {"One line": 1, "A book": 400_000, "Ten books": 4_000_000}
RULES = (
    "source\ttarget\nvnto\tunto\nhaue\thave\nvpon\tupon\nhee\the\nsonne\tson\ngiue\tgive\nvp\tup\nvs\tus\n"
)
NORMALIZE = "normalize --model none --replace rules.tsv -o out.txt --force"
COMMANDS = {
    "`normalize`, text": f"{NORMALIZE} old.txt",
    "with `--summary`": f"{NORMALIZE} old.txt --summary changes.xlsx",
    "`normalize`, TEI": f"{NORMALIZE} old.xml",
    "with `--to text`": f"{NORMALIZE} old.xml --to text",
    "with `--choice`": f"{NORMALIZE} old.xml --choice",
    "`--into norm`, tokenized TEI": f"{NORMALIZE} words.xml --into norm",
    "`align`": "align old.txt new.txt -o pairs.tsv --force",
}


def verses(year: int) -> list[str]:
    books = sorted((data_home() / f"kjv-{year}").glob("*.json"), key=lambda path: path.name.replace(" ", ""))
    chapters = (
        part for path in books if path.stem != "Books" for part in json.loads(path.read_bytes())["chapters"]
    )
    return [re.sub(r"&\w+;|[<>&]", "", verse["text"]) for chapter in chapters for verse in chapter["verses"]]


def write_inputs(folder: Path, old: list[str], new: list[str]) -> None:
    def tei(paragraphs: list[str]) -> str:
        body = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
        return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc/></teiHeader><text><body>{body}</body></text></TEI>'

    files = {"old.txt": "\n".join(old), "new.txt": "\n".join(new), "rules.tsv": RULES, "old.xml": tei(old)}
    files["words.xml"] = tei([re.sub(r"\w+", r"<w>\g<0></w>", verse) for verse in old])
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def measure(command: str, folder: Path) -> str:
    child = subprocess.Popen(
        [sys.executable, "-m", "respell", *command.split()], cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"respell {command} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f}"


def main() -> None:
    old, new = verses(1611), verses(1769)
    columns = []
    for size in SIZES.values():
        count = max(1, len(old) * size // sum(map(len, old)))
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), old[:count], new[:count])
            columns.append([measure(command, Path(scratch)) for command in COMMANDS.values()])
    for row in [["", *SIZES], ["---", *["--:"] * len(SIZES)], *zip(COMMANDS, *columns, strict=True)]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
