import numpy as np
import pytest

from respell.commands.main import main
from respell.variants.active.labellers import LABELLERS
from respell.variants.active.oracle import Oracle
from respell.variants.labels.constraints import Constraints
from respell.variants.settings import Settings
from respell.variants.workspace.representations import Representations


@pytest.fixture(scope="module")
def simulate(gold, tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated") / "run"
    main(["cluster", f"wordlist={gold}", "step=neighbours", f"out={folder}"])
    representations = Representations(folder, Settings.load(folder))
    oracle = Oracle(gold, representations.vocabulary, "utf-8")
    return lambda name: LABELLERS[name](oracle, representations.new_cycle(), np.random.default_rng(0))


@pytest.mark.parametrize("name", ["faultless", "skips", "frequent", "confirms"])
def test_right_labels_never_leave_worse_clusters_than_none(simulate, name):
    labeller = simulate(name)
    states = list(labeller.play([0, 1, 10, 50]))
    first, *later = (labeller.gold.score(outcome.linkage.groups)["pair_f1"] for _, outcome in states)
    assert min(later) >= first
    assert len(states[-1][0].labels) >= 45


def test_confirmed_clusters_move_neither_the_base_rate_nor_the_threshold(simulate):
    labeller = simulate("confirms")
    (_, before), (history, after) = labeller.play([0, 60])
    constraints = Constraints.of(history, labeller.gold.vocabulary.index)
    expected = [each.probabilities[constraints.open(each.pairs)].sum() for each in (before, after)]
    assert constraints.classes == {True}
    assert not np.array_equal(before.probabilities, after.probabilities)
    assert expected[1] == pytest.approx(expected[0], rel=0.02)
    assert after.linkage.threshold == before.linkage.threshold


def test_the_labeller_who_errs_does_so_one_time_in_twenty(simulate):
    labeller = simulate("errs")
    assert 70 < [labeller.answer(("a", "b"), "ORT") for _ in range(2000)].count("UNREL") < 130
