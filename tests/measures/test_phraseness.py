import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.measures.phraseness import mean_probability, npmi, pointwise_kl

log_probs = st.floats(-300, 0)


def test_pointwise_kl_matches_the_thesis():
    assert pointwise_kl(np.log2(0.731204), np.log2(0.005787)) == pytest.approx(5.105, abs=1e-3)


def test_npmi_of_two_certain_words_is_zero():
    assert npmi(np.zeros(1), np.zeros(1)) == 0


def test_the_floor_keeps_near_certain_words_down():
    cond, prior = np.log2([0.99999]), np.log2([0.993])
    assert npmi(cond, prior) > 0.99
    assert npmi(cond, prior, floor=1) < 0.02


@given(log_probs, log_probs)
def test_npmi_is_bounded_and_antisymmetric(cond, prior):
    score = npmi(np.array(cond), np.array(prior))
    assert -1 <= score <= 1
    assert score == -npmi(np.array(prior), np.array(cond))


@given(st.lists(st.tuples(log_probs | st.floats(-1e-12, -1e-30), st.integers(1, 9)), min_size=1))
def test_mean_probability_keeps_its_digits(weighted):
    with mpmath.workdps(400):
        total = sum(weight * mpmath.power(2, value) for value, weight in weighted)
        expected = float(mpmath.log(total / sum(weight for _, weight in weighted), 2))
    values, weights = np.array(weighted).T
    mean = mean_probability(values[:, None], np.zeros(len(values), dtype=int), weights)
    assert mean.item() == pytest.approx(expected, rel=1e-9, abs=1e-300)
