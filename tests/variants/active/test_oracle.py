import numpy as np

from respell.text.tables import write_table
from respell.variants.labels.scheme import ordered
from respell.variants.labels.store import LabelStore
from respell.variants.workspace.pair_scores import PairScores


def test_an_oracle_spends_its_budget_once_and_the_gold_goes_no_further(folder, other_folder, gold, tmp_path):
    arguments = f"wordlist={gold}", f"oracle={gold}", "questions.size=40"
    first = folder.run(*arguments).json("metrics.json")
    last = folder.run(*arguments, "budget=120").run(*arguments, "budget=120").json("metrics.json")
    assert last["labels"] == len(LabelStore(folder.path).search(limit=1000)) == 120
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
