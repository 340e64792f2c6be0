import errno
import os

import pytest

from respell.commands.main import main


@pytest.mark.parametrize(
    "command",
    [
        "normalize loop/a.txt",
        "normalize here.txt --model loop/a",
        "train data.train=loop/a.tsv",
        "cluster corpus=loop/a.txt out=run",
        "cluster wordlist=loop/a.tsv out=run",
        "cluster corpus=here.txt labels=loop/a.csv out=run",
        "review loop/a",
        "report loop/a",
    ],
)
def test_a_path_that_cannot_be_followed_is_not_called_missing(command, tmp_path, monkeypatch):
    """A loop of links stands in for a forbidden folder, which the superuser may enter."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here.txt").write_text("the svn\n")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(SystemExit, match=f"loop/a.*: {os.strerror(errno.ELOOP)}"):
        main(command.split())


@pytest.mark.parametrize(
    ("link", "flags"),
    [("german", "--model german"), ("run/model", "--model run"), ("in/2.txt", "--model german")],
)
def test_what_cannot_be_reached_is_not_passed_over(link, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("in", "run"):
        (tmp_path / folder).mkdir()
    (tmp_path / "in/1.txt").write_text("vnd\n")
    (tmp_path / link).symlink_to(tmp_path / link)
    with pytest.raises(SystemExit, match=f"{link}.*: {os.strerror(errno.ELOOP)}"):
        main(["normalize", "in", "-o", "out", *flags.split()])
