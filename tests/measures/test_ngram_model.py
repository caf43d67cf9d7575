import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import everygrams
from nltk.lm import Lidstone, Vocabulary
from nltk.metrics import BigramAssocMeasures

from kpx_spacy.errors import KpxError
from kpx_spacy.measures.ngram_counts import NgramCounts, NgramTable
from kpx_spacy.measures.ngram_model import (
    extend_phrases,
    language_model_scores,
    likelihood_ratio_scores,
)
from kpx_spacy.measures.smoothing import AddDeltaModel, KatzModel, good_turing_counts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:kpx_spacy")

texts = st.lists(st.integers(-1, 5), max_size=60)


def zipf_text(n_words=3000):
    return np.random.default_rng(0).zipf(1.4, n_words) % 300


def count_ring(text, order):
    """The counts of a text whose end joins its start, so that every history has a follower."""
    rows = np.stack([np.roll(text, -shift) for shift in range(order)], axis=1)
    return NgramCounts([NgramTable(rows[:, :n]) for n in range(1, order + 1)])


def plain_katz(counts, ngram, n_ids):
    """Katz (1987), one n-gram at a time."""
    if not ngram:
        return 1 / n_ids
    same_length = {other: count for other, count in counts.items() if len(other) == len(ngram)}
    n = Counter(same_length.values())
    followers = {other: count for other, count in same_length.items() if other[:-1] == ngram[:-1]}

    def discounted(r):
        common = 6 * n[6] / n[1]
        discount = ((r + 1) * n[r + 1] / n[r] / r - common) / (1 - common)
        return r * (discount if r <= 5 and 0 < discount <= 1 else 1) / sum(followers.values())

    if ngram in followers:
        return discounted(followers[ngram])
    left = 1 - sum(map(discounted, followers.values()))
    lower_left = 1 - sum(plain_katz(counts, other[1:], n_ids) for other in followers)
    return left / lower_left * plain_katz(counts, ngram[1:], n_ids)


@given(texts)
def test_counts_match_nltk(text):
    expected = Counter(ngram for ngram in everygrams(text, max_len=3) if min(ngram) >= 0)
    counts = NgramCounts.from_word_ids(text, 3)
    for length in (1, 2, 3):
        ngrams = list(itertools.product(range(6), repeat=length))
        assert counts.count(np.array(ngrams)).tolist() == [expected[ngram] for ngram in ngrams]


def test_tables_take_counts_in_any_order():
    table = NgramTable([[256, 0], [1, 70_000], [256, 0]], [2, 5, 1])
    assert (table.ngrams.tolist(), table.counts.tolist()) == ([[1, 70_000], [256, 0]], [5, 3])


def test_add_delta_matches_nltk():
    text = zipf_text(500)
    ring = [*map(str, text), str(text[0])]
    nltk = Lidstone(0.2, 2, vocabulary=Vocabulary(ring))
    nltk.fit([[*zip(ring[:-1]), *itertools.pairwise(ring)]])
    model = AddDeltaModel(count_ring(text, 2), len(nltk.vocab), delta=0.2)
    expected = [
        nltk.logscore(a) + nltk.logscore(b, [a]) + nltk.logscore(c, [b])
        for a, b, c in ["121", "987"]
    ]
    assert model.log_probability(np.array([[1, 2, 1], [9, 8, 7]])) == pytest.approx(expected)


def test_add_delta_refuses_zero():
    with pytest.raises(KpxError, match="delta above 0"):
        AddDeltaModel(count_ring(zipf_text(), 1), 300, delta=0)


def test_katz_frees_the_mass_that_good_turing_gives_to_unseen_events():
    counts = np.repeat([1.0, 2, 3, 4, 5, 6, 50], [2000, 450, 190, 105, 68, 48, 9])
    kept = good_turing_counts(counts)
    assert (counts - kept).sum() == pytest.approx(2000)
    assert (kept[counts > 5] == counts[counts > 5]).all()


def test_katz_matches_the_plain_recursion():
    counts = count_ring(zipf_text(), 3)
    plain = {
        tuple(ngram): count
        for table in counts.tables
        for ngram, count in zip(table.ngrams.tolist(), table.counts, strict=True)
    }
    ngrams = [(1, 1, 1), (1, 2, 3), (9, 4, 1), (9, 4, 250), (9, 4, 310), (310, 1, 2), (305, 310, 7)]
    expected = [plain_katz(plain, ngram, 321) for ngram in ngrams]
    assert KatzModel(counts, 320).conditional(np.array(ngrams)) == pytest.approx(expected)


@given(st.lists(st.integers(0, 5), min_size=3, max_size=200))
def test_katz_probabilities_sum_to_one_after_every_history(text):
    ngrams = np.array(list(itertools.product(range(7), repeat=3)))
    probabilities = KatzModel(count_ring(text, 3), 6).conditional(ngrams)
    assert probabilities.reshape(-1, 7).sum(axis=1) == pytest.approx(np.ones(49))


@pytest.mark.parametrize("model", [KatzModel, AddDeltaModel])
@given(text=texts)
def test_no_phrase_is_impossible_or_certain(model, text):
    ngrams = np.array(list(itertools.product(range(6), repeat=4)))
    log_p = model(NgramCounts.from_word_ids(text, 3), 6).log_probability(ngrams)
    assert (np.isfinite(log_p) & (log_p < 0)).all()


def test_scores_follow_the_papers_formulas():
    foreground = NgramCounts.from_word_ids([0, 1, 2, -1, 0, 1, 3, 1, 2, 2], 2)
    background = NgramCounts.from_word_ids([0, 1, 2, 3, 3, 0, 2, 2], 2)
    pair, smoothed = np.array([[0, 1]]), AddDeltaModel(background, 4, delta=1)
    phraseness = 2 / 9 * BigramAssocMeasures.pmi(2, (2, 3), 9)
    informativeness = 2 / 9 * math.log2((2 / 9) / (3 / 12 * 2 / 6))
    scores = language_model_scores(pair, foreground, smoothed)
    assert np.ravel(scores) == pytest.approx([phraseness, informativeness])
    assert scores.score == pytest.approx([phraseness + informativeness])
    assert language_model_scores(pair[:, :1], foreground, smoothed).phraseness == [0]

    ratio = BigramAssocMeasures.likelihood_ratio
    baseline = likelihood_ratio_scores(pair, foreground, background)
    assert np.ravel(baseline) == pytest.approx([ratio(2, (2, 3), 9), ratio(2, (9, 3), 17)])
    assert likelihood_ratio_scores(pair[:, :1], foreground, background).phraseness == [0]


def test_phrases_grow_from_overlapping_key_pairs():
    key_phrase, ends_in_common_pair, rare = [0, 1, 2, -1], [3, 4, 5, -1], [1, 2, 6, -1]
    text = key_phrase * 5 + ends_in_common_pair * 5 + rare * 4 + [4, -1, 5, -1] * 20
    background = KatzModel(NgramCounts.from_word_ids([4, 5, -1] * 50, 4), 7)
    candidates = extend_phrases(NgramCounts.from_word_ids(text, 4), background)
    assert [rows.tolist() for rows in candidates] == [[[0, 1], [1, 2], [3, 4]], [[0, 1, 2]], []]
