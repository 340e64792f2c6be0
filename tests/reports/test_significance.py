import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import ttest_1samp

from respell.reports.significance import LEVEL, paired_test


@pytest.mark.parametrize("shape", [(1, -1), (-1, 1)])
def test_seeds_alone_or_lines_alone_give_the_ordinary_test(shape):
    gaps = np.array([3, 1, 1, -1, 0, 2, 2, -2, 1, 0, 5.0])
    expected = ttest_1samp(gaps, 0)
    assert paired_test(gaps.reshape(shape)) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(-2, 5)))
def test_the_interval_and_the_p_value_agree(differences):
    if test := paired_test(differences):
        assert (test.p_value < LEVEL) == (not test.low <= 0 <= test.high)
    else:
        assert differences.size == 1


def test_seeds_that_agree_add_no_evidence_to_the_lines():
    gaps = np.array([[1, 0, 0, -1, 2, 0.0]])
    assert paired_test(gaps.repeat(5, axis=0)) == pytest.approx(paired_test(gaps))


def test_many_lines_do_not_hide_that_seeds_disagree():
    differences = np.random.default_rng(0).normal([[3], [-1], [1]], size=(3, 2000))
    assert paired_test(differences[:1]).p_value < 1e-4
    assert paired_test(differences).p_value > 0.3


def test_equal_settings_are_told_apart_no_more_often_than_the_level():
    generator = np.random.default_rng(0)
    trials = (sum(generator.normal(size=size) for size in [(3, 1), (1, 30), (3, 30)]) for _ in range(1000))
    assert np.mean([paired_test(trial).p_value < LEVEL for trial in trials]) <= LEVEL
