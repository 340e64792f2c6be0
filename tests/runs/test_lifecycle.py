import itertools
import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from respell.errors import RespellError
from respell.runs import products
from respell.runs.lifecycle import Plan, open_run

MODEL = ("model/config.json", "model/weights.safetensors")
OLD = (*MODEL, "model/reranker.safetensors", "valid/predictions.txt")
NEW = (*MODEL, "test/predictions.txt")


class Killed(BaseException):
    pass


def plan(identity):
    return Plan("train", {}, identity, products.of_training(products.PARTS))


def write(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def finish(folder, identity="old", names=OLD, **options):
    """Whether the job had to work."""
    with open_run(folder, plan(identity), **options) as work:
        if works := work.metrics is None:
            write(work.folder, names, identity)
            work.metrics = {"valid": identity, "test": identity}
    return works


def stop(folder, identity, error, **options):
    with pytest.raises(type(error)), open_run(folder, plan(identity), **options) as work:
        write(work.folder, ["resume.ckpt"], identity)
        raise error
    return work.folder / "resume.ckpt"


def shown(folder):
    """What a reader finds under each name."""
    found = {name: (folder / name).read_text() for name in {*OLD, *NEW} if (folder / name).exists()}
    record, metrics = (json.loads((folder / name).read_text()) for name in ("run.json", "metrics.json"))
    return found | {"run": record["fingerprint"], "metrics": metrics["valid"]}


def whole(identity, names):
    return dict.fromkeys([*names, "run", "metrics"], identity)


def replace_until(step, folder, monkeypatch):
    """Replace the run, and die before the given change to the disk. Says whether the job got through."""
    steps = itertools.count()

    def mortal(call):
        def change(*arguments, **options):
            if next(steps) >= step:
                raise Killed
            return call(*arguments, **options)

        return change

    with monkeypatch.context() as patch, suppress(Killed):
        for name in ("replace", "rename", "unlink", "rmdir", "symlink", "link"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        finish(folder, "new", NEW, overwrite=True)
        return True
    return False


def test_a_finished_run_is_reused_or_kept_unless_overwritten(tmp_path):
    assert finish(tmp_path)
    assert not finish(tmp_path, reuse=True)
    for identity, reuse in [("old", False), ("new", True)]:
        with pytest.raises(RespellError, match="holds a finished run"):
            finish(tmp_path, identity, reuse=reuse)
    assert finish(tmp_path, overwrite=True, reuse=True)


def test_killed_at_any_step_and_again_a_replacement_shows_one_whole_run(tmp_path, monkeypatch):
    for step in itertools.count():
        folder = tmp_path / str(step)
        finish(folder)
        write(folder, ["model/card.md"], "mine")
        through = replace_until(step, folder, monkeypatch)
        assert shown(folder) in (whole("old", OLD), whole("new", NEW))
        replace_until(step // 2, folder, monkeypatch)
        assert shown(folder) in (whole("old", OLD), whole("new", NEW))
        finish(folder, "new", NEW, overwrite=True)
        assert shown(folder) == whole("new", NEW)
        files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
        assert files - {".lock"} == {*NEW, "run.json", "metrics.json", "model/card.md"}
        assert not any(path.is_symlink() for path in folder.rglob("*"))
        if through:
            break
    assert step > 30


@pytest.mark.parametrize("call", ["symlink", "link"])
def test_a_disk_without_links_gets_the_new_run_too(tmp_path, monkeypatch, call):
    def refuse(*_, **__):
        raise PermissionError

    finish(tmp_path)
    monkeypatch.setattr(os, call, refuse)
    finish(tmp_path, "new", NEW, overwrite=True)
    assert shown(tmp_path) == whole("new", NEW)


def test_a_mistyped_job_costs_a_killed_replacement_nothing(tmp_path):
    finish(tmp_path)
    checkpoint = stop(tmp_path, "new", Killed(), overwrite=True)
    stop(tmp_path, "mistyped", RespellError("no"), overwrite=True)
    assert shown(tmp_path) == whole("old", OLD)
    with open_run(tmp_path, plan("new"), overwrite=True) as work:
        assert work.folder / "resume.ckpt" == checkpoint
        assert checkpoint.read_text() == "new"
        work.metrics = {}
    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {"run.json", "metrics.json"}


def test_killed_work_is_kept_for_its_own_job_even_with_overwrite(tmp_path):
    checkpoint = stop(tmp_path, "old", Killed(), overwrite=True)
    stop(tmp_path, "old", RespellError("no such device"))
    with pytest.raises(RespellError, match="other settings"):
        finish(tmp_path, "new")
    with open_run(tmp_path, plan("old"), overwrite=True) as work:
        assert work.folder == tmp_path
        assert checkpoint.exists()


def test_a_refused_job_gives_way(tmp_path):
    for _ in range(2):
        checkpoint = stop(tmp_path, "old", RespellError("diverged"))
    with open_run(tmp_path, plan("new")) as work:
        assert work.folder == tmp_path
        assert not checkpoint.exists()


def test_a_file_that_the_old_run_did_not_write_is_not_written_over(tmp_path):
    finish(tmp_path)
    (tmp_path / "metrics.json").write_text('{"valid": 1}')
    write(tmp_path, ["test/predictions.txt"], "mine")
    with pytest.raises(RespellError, match=r"predictions\.txt is in the way"):
        finish(tmp_path, "new", NEW, overwrite=True)


def test_nothing_is_replaced_through_a_link(tmp_path):
    for name in "ab":
        finish(tmp_path / name)
    (tmp_path / "a" / "model").rename(tmp_path / "kept")
    (tmp_path / "a" / "model").symlink_to(Path("..", "b", "model"))
    with pytest.raises(RespellError, match="is a link"):
        finish(tmp_path / "a", "new", NEW, overwrite=True)
    assert shown(tmp_path / "b") == whole("old", OLD)


def test_one_job_at_a_time(tmp_path):
    with open_run(tmp_path, plan("old")), pytest.raises(RespellError, match="another job"):
        finish(tmp_path)
