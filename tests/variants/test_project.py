import pytest

from respell.errors import RespellError
from respell.variants.pipeline import Run
from respell.variants.project import Project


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
