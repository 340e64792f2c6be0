import numpy as np
import pytest

from respell.errors import RespellError
from respell.text.tables import write_table
from respell.variants.labels.scheme import ordered
from respell.variants.labels.store import LabelStore
from respell.variants.project import Project
from respell.variants.workspace.pair_scores import PairScores


def test_an_oracle_spends_its_budget_once_and_the_gold_goes_no_further(folder, other_folder, gold, tmp_path):
    arguments = f"wordlist={gold}", f"oracle={gold}", "questions.size=40"
    first = folder.run(*arguments).json("metrics.json")
    last = folder.run(*arguments, "budget=120").run(*arguments, "budget=120").json("metrics.json")
    assert last["labels"] == len(LabelStore(folder.path).current()) == 120
    assert last["pair_f1"] > max(first["pair_f1"], 0.97)
    assert last["classifier"]["accuracy"] > 0.8
    assert [row["labels"] for row in folder.json("rounds.json")] == [0, 40, 80, 120]
    assert "more than budget=10" in folder.error(*arguments, "budget=10")

    write_table(
        tmp_path / "words.tsv", ("token", "frequency"), folder.table("wordlist.tsv", "token", "frequency")
    )
    other_folder.run(f"wordlist={tmp_path / 'words.tsv'}", f"labels={folder.path / 'labels.csv'}")
    assert other_folder.json("clusters.json") == folder.json("clusters.json")
    assert np.allclose(
        PairScores.load(other_folder.path).probabilities, PairScores.load(folder.path).probabilities
    )


def test_an_oracle_adds_nothing_to_a_persons_labels(folder, gold):
    words = [row[0] for row in folder.run(f"wordlist={gold}", "step=words").table("wordlist.tsv", "token")]
    folder.run(folder.sheet((*words[:2], "UNREL")), "step=labels")
    assert "your own labels" in folder.error(f"wordlist={gold}", f"oracle={gold}", "budget=10")
    assert len(LabelStore(folder.path).current()) == 1


def test_the_tutorials_plan_begins_with_the_nearest_pairs(folder, gold):
    plan = "experiment=bruges", "encoder.name=characters", "questions.size=20"
    folder.run(*plan, f"wordlist={gold}", f"oracle={gold}", "budget=120")
    nearest = folder.table("bootstrap_annotations_from_encoder.csv", "token", "nearest neighbor")
    assert next(iter(LabelStore(folder.path).current())) == ordered(*nearest[0])
    assert folder.json("metrics.json")["pair_precision"] == 1


def test_labels_beat_the_prior_on_real_spelling(real_data, folder):
    gold = real_data / "variant-gold/ridges.tsv"
    folder.run(f"wordlist={gold}", f"oracle={gold}", "budget=1000", "questions.size=250")
    assert folder.json("metrics.json")["pair_f1"] > 0.82


PAIR = ("word 1", "word 2")


def fill_in_first_question(folder):
    write_table(
        folder.path / "to_label.csv", (*PAIR, "label"), [(*folder.table("to_label.csv", *PAIR)[0], "D")]
    )
    return (folder.path / "to_label.csv").read_bytes()


def test_an_oracle_is_refused_where_a_sheet_waits_to_be_read(demo, gold):
    fill_in_first_question(demo)
    assert "to_label.csv holds your own labels" in demo.error(
        f"wordlist={gold}", f"oracle={gold}", "budget=10"
    )
    assert demo.run("step=labels").table("labels.csv", "label") == [("D",)]
    assert demo.json("settings.json")["settings"]["wordlist"] is None


def test_an_oracle_scores_given_labels_but_adds_none(folder, gold):
    arguments = f"wordlist={gold}", f"oracle={gold}", folder.sheet(("a", "b", "SKIP"))
    assert "would mix" in folder.error(*arguments, "budget=10")
    assert "pair_f1" in folder.run(*arguments).json("metrics.json")


def test_a_person_adds_nothing_to_an_oracles_answers(folder, other_folder, gold):
    answers = LabelStore(folder.run(f"wordlist={gold}", f"oracle={gold}", "budget=10").path).current()
    project = Project(folder.path)
    with pytest.raises(RespellError, match="an oracle's answers"):
        project.answer(*project.questions()[0][:2], "ORT")
    assert "an oracle's answers" in folder.error(folder.sheet(("a", "b", "ORT")))
    sheet = fill_in_first_question(folder)
    assert "labels from to_label.csv would mix" in folder.error("queue.cutoff=0.5")
    assert (folder.path / "to_label.csv").read_bytes() == sheet
    assert project.labels.current() == answers

    other_folder.run(f"wordlist={gold}", f"labels={folder.path / 'to_label.csv'}", "step=labels")
    assert "your own labels" in other_folder.error(f"labels={folder.path / 'labels.csv'}")
    assert other_folder.table("labels.csv", "label") == [("D",)]
