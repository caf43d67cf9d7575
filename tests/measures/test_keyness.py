import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_extraction.text import TfidfTransformer

from kpx_spacy.measures import keyness

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:kpx_spacy")

F1 = np.array([0, 0, 1, 7, 35, 120, 3, 4000, 7])
F2 = np.array([1, 900, 0, 0, 263, 2, 5000, 4000, 0])
N1, N2 = 52_000, 1_300_000
SIGNED = [
    keyness.log_likelihood,
    keyness.chi_squared,
    keyness.log_ratio,
    keyness.conservative_log_ratio,
]

# From association-measures 0.3.2, which needs an older pandas than ours:
# measures.score(DataFrame({"f1": F1, "N1": N1, "f2": F2, "N2": N2}), [NAME], digits=8, OPTIONS)
# fmt: off
# log_likelihood
G2 = [-0.07844146, -70.62125903, 6.51621157, 45.61425764, 33.06760529, 761.95565426,
      -361.96187193, 15568.97259608, 45.61425764]
# log_ratio: discounting="Hardie2014", disc=0.5
LOG_RATIO = [3.64385619, -6.169925, 5.64385619, 8.45121111, 1.73422022, 10.55074679,
             -6.05889369, 4.64385619, 8.45121111]
# conservative_log_ratio: boundary="normal", alpha=0.05, correct=None, disc=0.5
NORMAL_BOUND = [0.0, -2.1699612, 0.74627313, 4.31200347, 1.22561048, 8.53475675,
                -4.42591984, 4.58190591, 4.31200347]
# conservative_log_ratio: boundary="poisson", alpha=0.001, correct=None
POISSON_BOUND = [0.0, -2.23765789, 0.0, 3.67157799, 0.78682, 7.89901088,
                 -3.84173871, 4.5373355, 3.67157799]
# fmt: on


def test_log_likelihood_matches_association_measures():
    assert keyness.log_likelihood(F1, N1, F2, N2) == pytest.approx(G2)


@pytest.mark.parametrize(
    ("measure", "statistic"),
    [(keyness.log_likelihood, "log-likelihood"), (keyness.chi_squared, "pearson")],
)
def test_signed_tests_match_scipy(measure, statistic):
    for f1, f2 in zip(F1, F2, strict=True):
        table = [[f1, N1 - f1], [f2, N2 - f2]]
        expected = stats.chi2_contingency(table, correction=False, lambda_=statistic).statistic
        assert measure(f1, N1, f2, N2) == pytest.approx(expected * np.sign(f1 / N1 - f2 / N2))


def test_log_ratio_matches_association_measures():
    assert keyness.log_ratio(F1, N1, F2, N2) == pytest.approx(LOG_RATIO)


def test_interval_matches_scipys_relative_risk():
    expected = stats.contingency.relative_risk(35, N1, 263, N2).confidence_interval(0.95)
    assert keyness.log_ratio_interval(35, N1, 263, N2) == pytest.approx(np.log2(expected))


def test_interval_with_zeros_matches_association_measures():
    lower, upper = keyness.log_ratio_interval(F1, N1, F2, N2)
    assert lower.clip(min=0) + upper.clip(max=0) == pytest.approx(NORMAL_BOUND)


def test_conservative_log_ratio_matches_association_measures():
    bound = keyness.conservative_log_ratio(F1, N1, F2, N2, alpha=0.001)
    assert bound == pytest.approx(POISSON_BOUND)


def test_conservative_log_ratio_falls_as_the_reference_count_rises():
    assert (np.diff(keyness.conservative_log_ratio(100, N1, np.arange(20), N2)) < 0).all()


def test_simple_maths_matches_sketch_engines_example():
    value = keyness.simple_maths(35, 112_289_776, 263, 1_559_716_979)
    assert value == pytest.approx(1.1224, abs=5e-5)


def test_tf_idf_matches_scikit_learn():
    counts = np.array([[3, 0, 1, 0], [2, 0, 0, 0], [3, 2, 0, 0], [4, 0, 2, 0]])
    expected = TfidfTransformer(norm=None).fit_transform(counts).toarray().sum(axis=0)
    assert keyness.tf_idf(counts.sum(axis=0), (counts > 0).sum(axis=0), 4) == pytest.approx(
        expected
    )


def test_text_dispersion_keyness_is_g2_on_documents():
    expected = stats.chi2_contingency([[18, 2], [5, 95]], correction=False, lambda_=0).statistic
    assert keyness.text_dispersion_keyness(18, 20, 5, 100) == pytest.approx(expected)


@pytest.mark.parametrize("measure", [keyness.log_likelihood, keyness.chi_squared])
def test_an_item_that_is_nowhere_or_everywhere_is_not_key(measure):
    assert measure([0, 10, 1], 10, [0, 30, 3], 30).tolist() == [0, 0, 0]


@pytest.mark.parametrize("measure", [*SIGNED, keyness.simple_maths])
def test_unknown_reference_counts_give_nan(measure):
    assert np.isnan(measure([5, 0, 5], 100, [np.nan, np.nan, 2], 1000)).tolist() == [1, 1, 0]
    assert measure([], 100, [], 1000).shape == (0,)


@pytest.mark.parametrize("measure", SIGNED)
@given(f1=st.integers(0, 10**6), f2=st.integers(0, 10**6), n2=st.integers(10**6, 10**11))
def test_swapping_the_corpora_flips_the_sign(measure, f1, f2, n2):
    value = measure(f1, 10**10, f2, n2)
    assert np.isfinite(value)
    assert value == pytest.approx(-measure(f2, n2, f1, 10**10), abs=1e-4)
