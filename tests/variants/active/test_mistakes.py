import numpy as np
import pytest

from respell.text.tables import write_table
from respell.variants.active.mistakes import Answers
from respell.variants.active.stakes import decided_by_labels, weigh
from respell.variants.candidates.pairs import pack
from respell.variants.clustering.linkage import average_linkage
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.history import ANSWER, DROP, Action, History
from respell.variants.project import Project

VOCABULARY = Vocabulary.of(dict.fromkeys("abcdefg", 2))
SLIP = ("huijs", "schipper")


def answers_of(*labels, kind=ANSWER):
    return Answers(
        History([Action(0, "", "review", kind, {("a", "b"): each}, []) for each in labels]), VOCABULARY
    )


def asked_again(project):
    return [tuple(sorted(link[:2])) for link in project.questions(1000) if link.label]


@pytest.mark.parametrize(
    ("labels", "again"),
    [("ORT", True), ("UNREL ORT", True), ("ORT D", False), ("ORT UNREL ORT", False), ("SKIP", False)],
)
def test_two_like_answers_or_any_three_settle_a_pair(labels, again):
    answers = answers_of(*labels.split())
    assert answers.chances_of_mistake(np.array([-20.0]), answers.constraints.groups).any() == again


def test_a_decision_on_a_cluster_is_not_asked_again():
    answers = answers_of("UNREL", kind=DROP)
    assert not answers.chances_of_mistake(np.array([20.0]), answers.constraints.groups).any()


def test_a_labeller_who_repeats_an_answer_gains_trust():
    rates = [answers_of(*labels).error_rate for labels in (["ORT", "ORT"], ["ORT"], ["ORT", "SEM"])]
    assert rates[0] < rates[1] < rates[2]


def test_a_label_decides_the_pairs_between_its_two_sides():
    constraints = Constraints({("a", "b"): "ORT", ("b", "c"): "ORT", ("d", "f"): "SEM"}, VOCABULARY.index)
    linkage = average_linkage(pack([2, 5], [3, 6]), np.array([0.9, 0.9]), constraints, 0.4)
    assert decided_by_labels(linkage, constraints).tolist() == [1 * 3, 2 * 2, 4 * 2]


def test_two_frequent_words_outweigh_a_few_rare_ones():
    frequencies = np.array([900, 800, *[2] * 200])
    frequent, rare = weigh(pack([0, 2], [1, 3]), np.array([1, 9]), frequencies)
    assert frequent > rare


def test_the_page_asks_a_slip_again_and_takes_the_new_answer(demo):
    project = Project(demo.path)
    project.answer(*SLIP, "ORT")
    project.answer("rock", "rok", "ORT")
    project.retrain()
    assert asked_again(project) == [SLIP]
    action = project.answer(*SLIP, "UNREL")
    assert not asked_again(project)
    project.labels.undo(action)
    assert asked_again(project) == [SLIP]
    project.answer(*SLIP, "UNREL")
    assert not demo.run().together(*SLIP)
    assert not asked_again(project)


def test_the_sheet_asks_a_slip_again_until_it_is_repeated(demo):
    def marked():
        rows = demo.table("to_label.csv", "word 1", "word 2", "answered before")
        return [(*sorted(row[:2]), row[2]) for row in rows if row[2]]

    demo.run(demo.sheet((*SLIP, "ORT")))
    assert marked() == [(*SLIP, "1")]
    write_table(demo.path / "to_label.csv", ("word 1", "word 2", "label"), [(*SLIP, "ORT")])
    assert demo.run().together(*SLIP)
    assert not marked()


def test_an_answer_out_of_turn_is_a_persons_pick(demo):
    project = Project(demo.path)
    asked = tuple(sorted(project.questions()[0][:2]))
    project.answer(*asked, "ORT")
    project.answer(*SLIP, "UNREL")
    assert project.labels.read().prompted == {asked}
