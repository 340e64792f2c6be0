import json
import subprocess
import sys

import pytest

from respell.text.pairs import read_pairs
from respell.text.tables import write_table
from respell.variants.labels.scheme import ordered
from respell.variants.labels.store import LabelStore
from respell.variants.project import Project
from respell.variants.workspace.pair_scores import PairScores

PAIR = ("word 1", "word 2")


def redone(folder, *arguments):
    """The working files that a run writes anew."""

    def stamps():
        files = [*folder.path.glob("work/*.npz"), folder.path / "clusters.json"]
        return {(path.stem, path.stat().st_mtime_ns) for path in files if path.stem != "round"}

    before = stamps()
    folder.run(*arguments)
    return {name for name, _ in stamps() - before}


def test_first_clusters_need_no_labels(demo):
    assert demo.together("huys", "huijs")
    assert demo.together("voorlesinge", "voorlesinghe")
    assert not demo.together("schipper", "silvere")
    assert demo.json("metrics.json")["status"] == "unreviewed"
    rows = demo.table("clusters.tsv", "token", "frequency", "head", "status")
    assert {row[3] for row in rows} == {"unreviewed"}
    assert {("sij", "5", "sy", "unreviewed"), ("sy", "7", "sy", "unreviewed")} <= set(rows)
    pairs = {pair[:2] for pair in read_pairs(demo.path / "pairs.tsv")}
    assert {("huys", "huijs"), ("huijs", "huijs"), ("sij", "sij"), ("schipper", "schipper")} <= pairs


def test_the_bootstrap_sheet_is_the_tutorials(demo):
    name = "bootstrap_annotations_from_encoder.csv"
    header = (demo.path / name).read_text("utf-8-sig").splitlines()[0]
    assert header == "token,frequency,nearest neighbor,distance,label,same"
    rows = demo.table(name, "token", "nearest neighbor", "distance")
    assert len(rows) == demo.json("metrics.json")["words"]
    assert all(word != neighbour for word, neighbour, _ in rows)
    assert rows == sorted(rows, key=lambda row: float(row[2]))


def test_a_new_bootstrap_sheet_shows_the_labels_given(demo):
    name, columns = "bootstrap_annotations_from_encoder.csv", ("token", "nearest neighbor", "label")
    first = (*demo.table(name, *columns)[0][:2], "D")
    write_table(demo.path / name, columns, [first])
    assert first in demo.run("neighbours.by_edits=3", "step=neighbours").table(name, *columns)
    assert len(demo.table(name, *columns)) > 100


def test_only_what_changed_is_redone(demo, capsys):
    assert redone(demo) == redone(demo, "experiment=demo") == set()
    assert "to_label.csv" in capsys.readouterr().out
    assert redone(demo, "queue.cutoff=0.2") == {"scores", "clusters"}
    assert redone(demo, "neighbours.by_edits=3", "step=neighbours") == {"candidates"}
    assert redone(demo) == {"classifier", "scores", "clusters"}
    assert demo.json("settings.json")["settings"]["queue"]["cutoff"] == 0.2
    (demo.path / "clusters.json").rename(demo.path / "moved.json")
    assert demo.run().json("clusters.json") == demo.json("moved.json")


def test_a_round_on_a_long_list_redoes_little_and_ends_as_a_new_run_would(
    gold, folder, other_folder, monkeypatch
):
    monkeypatch.setattr("respell.variants.candidates.shortlist.MOST_PAIRS", 100)
    folder.run(f"wordlist={gold}")
    every = len(PairScores.load(folder.path).pairs)
    groups = dict(folder.table(gold, "token", "group"))
    asked = folder.table("to_label.csv", *PAIR)
    sheet = folder.sheet(*((a, b, "ORT" if groups[a] == groups[b] else "UNREL") for a, b in asked))
    assert len(asked) >= 100  # or the clusters would lean towards the first ones
    assert redone(folder, sheet) == {"classifier", "scores", "clusters"}
    assert len(PairScores.load(folder.path).pairs) < 0.8 * every
    other_folder.run(f"wordlist={gold}", sheet)
    for name in ("clusters.tsv", "pairs.tsv", "to_label.csv"):
        assert (folder.path / name).read_bytes() == (other_folder.path / name).read_bytes()


@pytest.mark.parametrize("name", ["to_label.csv", "to_label.xlsx"])
def test_a_filled_in_sheet_is_taken_in_and_never_asked_again(demo, name):
    asked = demo.table("to_label.csv", *PAIR)[:4]
    labels = dict(zip(asked, ["ort", "UNREL", "s", "FR"], strict=True))
    write_table(demo.path / name, (*PAIR, "label"), [(*pair, label) for pair, label in labels.items()])
    demo.run().run("seed=1")
    expected = {(*ordered(*pair), label.upper()) for pair, label in labels.items()}
    assert set(demo.table("labels.csv", *PAIR, "label")) == expected
    assert not set(asked) & {*demo.table("to_label.csv", *PAIR), *demo.table("review_queue.csv", *PAIR)}
    assert demo.together(*asked[0])
    assert not demo.together(*asked[1])
    assert [row["new_labels"] for row in demo.json("rounds.json")] == [0, 2]


def test_labels_outlast_a_change_of_word_list(demo):
    demo.run(demo.sheet(("huijs", "schipper", "ORT"), ("sy", "sij", "SEM"), ("hy", "hij", "ORT")))
    assert demo.run("words.min_frequency=3").json("metrics.json")["labels"] == 2
    assert demo.run("words.min_frequency=2").together("huijs", "schipper")
    assert not demo.together("sy", "sij")


def test_an_unknown_label_leaves_the_sheet_alone(demo):
    sheet = demo.path / "to_label.csv"
    sheet.write_text(text := "word 1,word 2,label\nhuys,huijs,ORT\nsy,sij,maybe\n")
    assert "to_label.csv, line 3: unknown label 'maybe'" in demo.error("queue.cutoff=0.5")
    assert sheet.read_text() == text


def test_labels_of_one_class_count(demo):
    demo.run(demo.sheet(("huijs", "schipper", "ORT")))
    assert demo.together("huijs", "schipper")
    assert len(LabelStore(demo.path).current()) == 1


def test_a_missing_encoder_leaves_the_folder_usable(demo, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "cannot load the encoder" in demo.error(f"encoder.name={tmp_path / 'empty'}")
    assert Project(demo.path).questions()
    assert demo.run().together("huys", "huijs")


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", [], "no words found"),
        ("12 [fol. 1]", ["words.drop_languages=[fr]"], "no words found"),
        ("each word once", [], "lower words.min_frequency"),
        ("a b a b", ["budget=5"], "budget needs oracle"),
        ("a b a b", ["step=all"], "step must be one of"),
        ("a b a b", ["queue.cutoff=5"], "queue.cutoff must be between 0 and 1"),
        ("a b a b", ["words.remarks=['(']"], "no regular expression"),
        ("a b a b", ["wordlist=words.tsv"], "not both"),
    ],
)
def test_clear_errors(folder, tmp_path, text, arguments, message):
    (tmp_path / "text.txt").write_text(text)
    assert message in folder.error(f"corpus={tmp_path / 'text.txt'}", *arguments)


@pytest.mark.parametrize("words", [["a", "b"], ["Huys", "huys"], ["漢字", "汉字", "한글", "\u0301"]])
def test_tiny_word_lists(folder, tmp_path, words):
    (tmp_path / "words.txt").write_text("\n".join(words))
    folder.run(f"wordlist={tmp_path / 'words.txt'}")
    assert sorted(pair.source for pair in read_pairs(folder.path / "pairs.tsv")) == sorted(words)


def test_every_pair_can_be_scored(demo):
    before = PairScores.load(demo.path)
    after = PairScores.load(demo.run("queue.all_pairs=true", "queue.cutoff=0").path)
    size = len(after.vocabulary)
    assert len(after.pairs) == len(demo.table("review_queue.csv", *PAIR)) == size * (size - 1) // 2
    assert after.probability(before.pairs) == pytest.approx(before.probabilities, abs=1e-5)


def test_a_sweep_tracks_each_job(folder, gold):
    folder.run("-m", f"wordlist={gold}", f"oracle={gold}", "seed=0,1", "tracking.mode=offline")
    jobs = sorted(folder.path.glob("seed=*"))
    assert [len(list(job.glob("wandb/offline-run-*"))) for job in jobs] == [1, 1]
    for job in jobs:
        point = json.loads((job / "history.jsonl").read_text())
        assert point["pair_f1"] == json.loads((job / "metrics.json").read_text())["pair_f1"]


def test_a_project_opens_without_torch(demo):
    script = (
        "import pathlib, sys; from respell.variants.project import Project;"
        "assert Project(pathlib.Path(sys.argv[1])).clusters() and 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script, demo.path], check=False).returncode == 0
