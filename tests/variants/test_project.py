from pathlib import Path

import pytest

from respell.errors import RespellError
from respell.text.tables import write_table
from respell.variants.active.rounds import Round
from respell.variants.pipeline import Run
from respell.variants.project import Project
from respell.variants.workspace.round_log import latest_verdict


@pytest.fixture
def project(demo):
    return Project(demo.path)


def cluster_of(project, word):
    return next((cluster for cluster in project.clusters() if word in cluster.words), None)


def test_an_answer_leaves_the_queue_until_it_is_undone(project):
    first, second = project.questions(2)
    action = Project(project.folder).answer(first.second, first.first, "SKIP")
    assert project.questions() == [second]
    assert project.progress().untrained == 1
    project.labels.undo(action)
    assert project.questions() == [first]


def test_words_come_with_frequency_and_context(project):
    assert (project.frequency("huijs"), project.frequency("absent")) == (2, 0)
    assert [context.word for context in project.contexts("compareerde", 2)] == ["Compareerde"] * 2
    assert project.find_words("huijs") == ["huijs", "huijsvrauwe"]
    with pytest.raises(RespellError, match="not in the word list"):
        project.answer("huys", "absent", "ORT")


def test_decisions_on_clusters_outlast_retraining(project, demo):
    words = {"huys", "huijs", "sack", "sak", "rock", "rok"}
    project.answer("huys", "sak", "UNREL")
    project.merge(words)
    assert set(cluster_of(project, "huys").words) >= words
    assert project.pair("sak", "huys").label == "ORT"

    project.split({"sack", "sak"}, words - {"sack", "sak"})
    project.drop("rok", {"huys", "huijs", "rock", "rok"})
    project.choose_head("rock")
    project.retrain()
    assert demo.together("sack", "sak")
    assert demo.together("huys", "huijs", "rock")
    assert not demo.together("huys", "sak")
    assert not demo.together("rock", "rok")
    assert ("huys", "rock") in demo.table("clusters.tsv", "token", "head")
    assert {cluster.name: list(cluster.words) for cluster in project.clusters()} == demo.json("clusters.json")
    assert project.progress().untrained == 0


def test_doubtful_clusters_come_first_until_confirmed(project):
    worst = project.clusters()[0]
    assert worst.doubt > project.clusters()[-1].doubt
    assert min(link.probability for link in project.links(worst.words)) < 0.5
    project.merge(worst.words)
    assert cluster_of(project, worst.head)[-2:] == ("reviewed", 0)


def test_dropping_the_word_that_held_a_confirmed_cluster_keeps_the_rest_together(project):
    words = {"huys", "sack", "schipper", "silvere"}
    project.merge(words)
    hub = max(sorted(words), key=lambda word: sum(word in pair for pair in project.labels.current()))
    project.drop(hub, words)
    assert words & set(cluster_of(project, min(words - {hub})).words) == words - {hub}


def test_a_decision_made_during_retraining_is_in_the_files(project, demo, monkeypatch):
    train = Run._train

    def train_while_a_person_decides(run):
        train(run)
        project.drop("huijs", {"huys", "huijs"})

    monkeypatch.setattr(Run, "_train", train_while_a_person_decides)
    project.answer("sy", "sij", "SKIP")
    project.retrain()
    assert not demo.together("huys", "huijs")


def test_a_decision_changes_its_own_cluster_alone(project):
    before = {cluster.words for cluster in project.clusters()}
    words = max(before, key=len)
    project.merge(other := min(before))
    action = project.drop(words[0], words)
    assert {cluster.words for cluster in project.clusters()} ^ before == {words, words[1:]}
    assert cluster_of(project, other[0]).status == "reviewed"
    project.labels.undo(action)
    assert {cluster.words for cluster in project.clusters()} == before


def test_a_confirmed_cluster_stays_through_retraining_and_is_offered_new_words(project):
    *words, late = max((cluster.words for cluster in project.clusters()), key=len)
    action = project.merge(words)
    project.retrain()
    assert (cluster_of(project, words[0]).words, cluster_of(project, words[0]).status) == (
        tuple(words),
        "reviewed",
    )
    assert project.rounds()[-1][:2] == (len(words) - 1, 0)
    offer = next(link for link in project.offers(words) if link.second == late)
    added = project.answer(offer.first, offer.second, "ORT")
    assert cluster_of(project, late).words == (*words, late)
    project.labels.undo(added)
    project.labels.undo(action)
    assert cluster_of(project, late).status == "unreviewed"


def test_the_files_follow_a_changed_answer(project, demo):
    for label in ("ORT", "UNREL"):
        project.answer("huys", "schipper", label)
        project.watcher.exporter.flush()
        assert demo.table("labels.csv", "label") == [(label,)]
        assert demo.together("huys", "schipper") == (label == "ORT")
        assert demo.json("metrics.json")["clusters"] == len(demo.json("clusters.json"))
        assert demo.json("metrics.json")["labels"] == project.progress().untrained == 1


def test_a_sheet_saved_before_and_after_an_answer_does_not_overrule_it(project, demo):
    rows = [("huys", "huijs", "UNREL"), ("sy", "sij", "D")]
    write_table(demo.path / "to_label.csv", ("word 1", "word 2", "label"), rows[:1])
    project.answer("huys", "huijs", "ORT")
    write_table(demo.path / "to_label.csv", ("word 1", "word 2", "label"), rows)
    project.write_clusters()
    assert demo.table("labels.csv", "label") == [("ORT",), ("D",)]


def test_a_search_ignores_case_and_says_why_a_word_was_left_out(project):
    assert project.find_words("HÚIJS") == ["huijs", "huijsvrauwe"]
    assert len(project.find_words("e")) > 50
    rare = next(each for each in project.find_left_out("e") if each.frequency == 1)
    assert "words.min_frequency=1" in project.find_left_out(rare.text.upper())[0].reason


def test_files_that_another_program_holds_are_written_once_they_are_free(project, demo, monkeypatch, capsys):
    replace, held = Path.replace, {"to_label.csv", "labels.csv", "clusters.tsv"}

    def replace_as_on_windows(source, target):
        if Path(target).name in held:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    asked = demo.table("to_label.csv", "word 1", "word 2")[0]
    project.answer(*asked, "SKIP")
    assert len(project.watcher.exporter.flush()) == 2
    assert demo.run().json("metrics.json")["labels"] == 1
    assert "to_label.csv is out of date, since another program holds it" in capsys.readouterr().err
    held.clear()
    assert not project.watcher.exporter.flush()
    assert demo.table("labels.csv", "label") == [("SKIP",)]
    assert asked not in demo.run().table("to_label.csv", "word 1", "word 2")


def test_a_round_of_few_labels_keeps_the_verdict():
    rounds = [Round(100, 100, 30, 5, 5), Round(200, 100, 2, 5, 5), Round(203, 3, 1, 5, 5)]
    assert latest_verdict(rounds).verdict().startswith("3 of 103 new labels")
    assert latest_verdict(rounds).helps is False


def test_one_more_label_leaves_the_other_clusters_as_they_are(folder, gold):
    rows = folder.run(f"wordlist={gold}").table("to_label.csv", "word 1", "word 2")
    project = Project(folder.path)
    for number, pair in enumerate(rows[:40]):
        project.answer(*pair, "ORT" if number % 2 else "UNREL")
    project.retrain()
    before = {cluster.words for cluster in project.clusters()}
    project.answer(*rows[40], "UNREL")
    project.retrain()
    changed = before - {cluster.words for cluster in project.clusters()}
    assert len([words for words in changed if set(words).isdisjoint(rows[40])]) <= 1


def test_only_an_undo_past_the_training_links_the_words_again(project, monkeypatch):
    words = max((cluster.words for cluster in project.clusters()), key=len)
    action = project.drop(words[0], words)
    project.retrain()
    with monkeypatch.context() as patch:
        patch.delattr("respell.variants.workspace.snapshot.link")
        project.choose_head(words[1])
        assert words[0] not in cluster_of(project, words[1]).words
        project.write_clusters()
    project.labels.undo(action)
    assert words[0] in cluster_of(project, words[1]).words
