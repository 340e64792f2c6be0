import pytest

from respell.errors import RespellError
from respell.runs.folder import open_run, unclaimed


def finish(folder, identity="first", **options):
    with open_run(folder, "train", {}, identity, ["model"], **options) as finished:
        if not finished:
            (folder / "model").write_text(identity)
            (folder / "metrics.json").write_text('{"cer": 1}')
        return finished


def test_a_finished_run_is_reused_or_kept_unless_overwritten(tmp_path):
    assert finish(tmp_path) is None
    assert finish(tmp_path, reuse=True) == {"cer": 1}
    for identity, reuse in [("first", False), ("second", True)]:
        with pytest.raises(RespellError, match="holds a finished run"):
            finish(tmp_path, identity, reuse=reuse)
    (tmp_path / "notes.txt").write_text("mine")
    finish(tmp_path, "second", overwrite=True)
    assert [(tmp_path / name).read_text() for name in ("model", "notes.txt")] == ["second", "mine"]


def test_unfinished_work_of_other_settings_is_kept(tmp_path):
    finish(tmp_path)
    (tmp_path / "metrics.json").unlink()
    with pytest.raises(RespellError, match="other settings"):
        finish(tmp_path, "second")
    assert finish(tmp_path) is None


def test_one_job_at_a_time(tmp_path):
    with open_run(tmp_path, "train", {}, "first", []), pytest.raises(RespellError, match="another job"):
        finish(tmp_path)


def test_workers_take_different_files_and_take_over_an_abandoned_one(tmp_path):
    files = [tmp_path / name for name in "abc"]
    files[2].touch()
    first, second = unclaimed(files), unclaimed(files)
    assert next(first) == files[0]
    assert next(second) == files[1]
    files[1].touch()
    first.close()
    assert list(second) == [files[0]]
