import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures, TrigramAssocMeasures
from scipy import stats

from kpx_spacy.measures import association

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:kpx_spacy")

N = 14_307_668
PAIRS = [(20, (42, 20)), (8, (15_828, 4_675)), (1, (90_000, 700_000))]


@pytest.mark.parametrize(
    ("measure", "name"), [(association.pmi, "pmi"), (association.t_score, "student_t")]
)
def test_mixed_lengths_match_nltk(measure, name):
    expected = [getattr(BigramAssocMeasures, name)(f, words, N) for f, words in PAIRS]
    expected.append(getattr(TrigramAssocMeasures, name)(6, (9, 9, 9), (50, 70_000, 300), N))
    rows = [*((*words, np.nan) for _, words in PAIRS), (50, 70_000, 300)]
    assert measure([20, 8, 1, 6], rows, N) == pytest.approx(expected)


@pytest.mark.parametrize(("frequency", "words"), PAIRS)
def test_pair_measures_match_nltk(frequency, words):
    nltk, counts = BigramAssocMeasures, (frequency, words, N)
    assert association.npmi(*counts) == pytest.approx(nltk.pmi(*counts) / np.log2(N / frequency))
    assert association.log_dice(frequency, words) == pytest.approx(14 + np.log2(nltk.dice(*counts)))
    ratio = association.phrase_likelihood_ratio(frequency, *words, N)
    assert ratio == pytest.approx(nltk.likelihood_ratio(*counts))


@pytest.mark.parametrize(("k1", "k2"), [(30, 4), (0, 50), (1, 900), (100, 0)])
def test_binomial_likelihood_ratio_matches_its_definition(k1, k2):
    hits, trials = np.array([k1, k2]), np.array([100, 2000])
    apart = stats.binom.logpmf(hits, trials, hits / trials).sum()
    together = stats.binom.logpmf(hits, trials, hits.sum() / trials.sum()).sum()
    ratio = association.binomial_likelihood_ratio(k1, 100, k2, 2000)
    assert ratio == pytest.approx(2 * (apart - together))


@pytest.mark.parametrize("length", range(2, 7))
def test_words_that_occur_only_together_score_the_maximum_at_every_length(length):
    assert association.npmi(7, [7] * length, N) == pytest.approx(1)
    assert association.log_dice(7, [7] * length) == pytest.approx(14)


def test_a_phrase_that_never_occurs_scores_the_minimum():
    assert association.npmi(0, [5, 5], N) == -1
    assert association.pmi(0, [5, 5], N) == association.t_score(0, [5, 5], N) == -np.inf
    assert association.log_dice(0, [5, 5]) == -np.inf


def test_a_single_word_has_no_association():
    for measure in (association.pmi, association.npmi, association.t_score):
        assert np.isnan(measure([5], [[5, np.nan]], N)).all()
    assert np.isnan(association.log_dice([5], [[5]])).all()


def test_a_corpus_of_one_repeated_word_scores_finitely():
    assert association.npmi(2, [3, 3], 3) == pytest.approx(-1)
    assert association.phrase_likelihood_ratio(2, 3, 3, 3) == 0


@given(st.integers(1, 1000), st.lists(st.integers(0, 10**6), min_size=2, max_size=6))
def test_npmi_is_bounded(frequency, elsewhere):
    assert abs(association.npmi(frequency, frequency + np.array(elsewhere), N)) <= 1 + 1e-12
