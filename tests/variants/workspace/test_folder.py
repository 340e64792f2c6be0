import shutil

import pytest

from respell.errors import RespellError
from respell.text.tables import write_table
from respell.variants.project import Project


def test_other_files_and_newer_folders_are_left_alone(demo, other_folder):
    other_folder.path.mkdir()
    (other_folder.path / "pairs.tsv").write_text("mine")
    assert "pairs.tsv of other work" in other_folder.error("experiment=demo")
    assert "would write into" in demo.error(f"wordlist={demo.path / 'wordlist.tsv'}")
    (demo.path / "settings.json").write_text('{"format": 99}')
    assert "newer respell" in demo.error("experiment=demo")


@pytest.mark.parametrize(
    "name",
    ["history.jsonl", "settings.json", "run.json", "labels.xlsx", "work/embeddings.npz", "work/steps.json"],
)
def test_a_file_in_the_way_is_refused_before_anything_is_written(folder, name):
    (folder.path / name).parent.mkdir(parents=True)
    (folder.path / name).write_text("[]")
    assert name in folder.error("experiment=demo")
    assert [(path, path.read_text()) for path in folder.path.rglob("*.*")] == [(folder.path / name, "[]")]


def test_a_file_put_into_a_run_folder_is_never_replaced(folder):
    folder.run("experiment=demo", "step=queue")
    mine = [folder.path / name for name in ("pairs.tsv", "notes.txt", "work/mine.npz")]
    for path in mine:
        path.write_text("mine")
    assert "pairs.tsv of other work" in folder.error()
    for write in (Project(folder.path).write_clusters, Project(folder.path).retrain):
        with pytest.raises(RespellError, match=r"pairs\.tsv of other work"):
            write()
    mine[0] = mine[0].rename(folder.path / "my pairs.tsv")
    Project(folder.path).write_clusters()
    folder.run("seed=1")
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_workbook_that_a_person_saved_is_read_but_not_replaced(demo):
    write_table(demo.path / "labels.xlsx", ("word 1", "word 2", "label"), [("sy", "sij", "SKIP")])
    assert demo.run().table("labels.csv", "label") == [("SKIP",)]
    assert "labels.xlsx of other work" in demo.error("sheets=xlsx")


def test_the_labels_alone_bring_a_run_back(demo, other_folder):
    demo.run(demo.sheet(("sy", "sij", "SKIP")))
    other_folder.path.mkdir()
    shutil.copy(demo.path / "labels.sqlite", other_folder.path)
    assert other_folder.run("experiment=demo").table("labels.csv", "label") == [("SKIP",)]


def test_a_released_run_folder_opens_whole(real_data, folder):
    stored = real_data.parent / "stored/3dd9553"
    shutil.copytree(stored / "variants", folder.path)
    folder.run(f"corpus={stored / 'variants.txt'}").run()
    assert (folder.path / "labels.csv").read_bytes() == (stored / "variants/labels.csv").read_bytes()
