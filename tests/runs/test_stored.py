"""What a released version stored opens whole."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import respell
from respell.commands.main import main
from respell.normalization import pipeline
from respell.review.server import open_app
from respell.variants.labels.store import LabelStore


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy, as the working folder."""
    folder = Path(os.environ.get("RESPELL_DATA", "")).resolve().parent / "stored" / "3dd9553"
    if not folder.is_dir():
        pytest.skip("no stored/3dd9553 beside RESPELL_DATA")
    copy = shutil.copytree(folder, tmp_path / "stored", copy_function=shutil.copyfile)
    for path in (copy, *copy.rglob("*/")):
        path.chmod(0o755)
    monkeypatch.chdir(copy)
    return copy


@pytest.mark.parametrize("model", ["tagger", "transformer"])
def test_a_model_gives_what_it_gave(stored, model):
    main(["normalize", "--model", model, "lines.txt", "-o", "out.txt"])
    assert (stored / "out.txt").read_bytes() == (stored / f"{model}.expected.txt").read_bytes()


@pytest.mark.parametrize("model", ["tagger", "transformer"])
def test_a_model_keeps_numerals_and_reads_the_long_s(stored, model):
    lines = ["vj. s. iv. and the v. day, fol. 12v", "I haue ſeuen"]
    assert respell.load(model).normalize(lines) == [lines[0], "I have seven"]


def test_a_proofread_text_keeps_its_corrections(stored):
    with open_app(stored / "tagger") as app:
        client = app.test_client()
        [text] = client.get("/api/texts", base_url="http://127.0.0.1").json["texts"]
        download = client.get(f"/api/texts/{text['id']}/corrected", base_url="http://127.0.0.1")
    assert download.data == (stored / "tagger.corrected.txt").read_bytes()


def test_a_cluster_run_keeps_its_labels(stored):
    labels = stored / "variants" / "labels.csv"
    before = labels.read_bytes()
    main(["cluster", "out=variants"])
    assert labels.read_bytes() == before


def test_labels_keep_their_order_though_the_clock_was_set_back(stored):
    with closing(sqlite3.connect(stored / "variants" / "labels.sqlite")) as database, database:
        database.execute("UPDATE actions SET time = printf('2027-01-04T01:%02d:00+00:00', 59 - id)")
        rows = database.execute("SELECT first, second, label FROM labels ORDER BY id").fetchall()
    latest = {(first, second): label for first, second, label in rows}
    assert len(latest) < len(rows)
    assert LabelStore(stored / "variants").current() == latest


def test_a_run_is_replaced_without_its_proofreading(stored, train):
    run = stored / "tagger"
    (run / "model" / "README.md").write_text("mine")
    kept = {path: path.read_bytes() for path in (run / "proofreading.sqlite", run / "model" / "README.md")}
    train(run, "overwrite=true", "trainer.max_epochs=1", "model.rerank=false")
    assert {path: path.read_bytes() for path in kept} == kept
    assert not (run / "model" / "reranker.safetensors").exists()
    assert respell.load(run).reranker is None


def test_a_sweep_finds_its_runs_and_its_synthetic_pairs(stored, monkeypatch):
    """The names are those that the released version gave."""

    def stop(job, splits, *_):
        job.sweep = stored
        names = plan(job, splits, [], None).identity, pipeline._synthetic_folder(job, splits, stored).name
        raise SystemExit(" ".join(names))

    plan = pipeline._plan
    monkeypatch.setattr(pipeline, "_plan", stop)
    schedule = "model.schedule.learning_rate=0.02 model.schedule.warmup_steps=10"
    job = f"data.train=english-train.tsv backnormalize=sample model.network.width=24 model.network.members=1 {schedule}"
    with pytest.raises(SystemExit, match="7487b416381a3cd595b1 pairs-8c5dbbe66781165abd0c"):
        main(["train", "out=new", *job.split()])
