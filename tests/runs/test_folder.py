from respell.runs.folder import unclaimed


def test_workers_take_different_files_and_take_over_an_abandoned_one(tmp_path):
    files = [tmp_path / name for name in "abc"]
    files[2].touch()
    first, second = unclaimed(files), unclaimed(files)
    assert next(first) == files[0]
    assert next(second) == files[1]
    files[1].touch()
    first.close()
    assert list(second) == [files[0]]
