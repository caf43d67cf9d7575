"""Phraseness from masked-word probabilities, after Bodenmann (2024), chapter 5.

Every probability comes as a base-2 logarithm. NaN stands for "no probability" and carries through.
"""

from collections.abc import Callable

import numpy as np

LN2 = np.log(2.0)


def pmi(log_cond: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """The bits that one end of a phrase tells about the other."""
    return log_cond - log_prior


def pointwise_kl(log_p: np.ndarray, log_q: np.ndarray) -> np.ndarray:
    """p * log2(p / q), which is 0 where p is."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isneginf(log_p), 0.0, np.exp2(log_p) * (log_p - log_q))


def npmi(log_cond: np.ndarray, log_prior: np.ndarray, *, floor: float = 0.0) -> np.ndarray:
    """`pmi` as a share of the larger surprisal, in [-1, 1].

    A `floor` in bits under that surprisal keeps words that were near certain anyway from scoring.
    """
    surprisal = np.maximum(-np.minimum(log_cond, log_prior), floor)
    return pmi(log_cond, log_prior) / np.where(surprisal == 0, 1.0, surprisal)


def cohesion(
    log_cond: np.ndarray, log_prior: np.ndarray, n_words: np.ndarray, n_pieces: np.ndarray
) -> np.ndarray:
    """How far the rest of a phrase settles one of its words, from 0 to 1.

    Like `npmi`, it sets the bits gained against the bits still missing. Those are taken per piece,
    since a split word is never guessed whole. Each further word of the phrase adds one, since
    masking more words lowers any prior.
    """
    gained = np.maximum(pmi(log_cond, log_prior), 0)
    return gained / (gained - 2 * log_cond / n_pieces + n_words - 1)


BOUNDARY_MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "npmi": npmi,
    "pmi": pmi,
    "pkl": pointwise_kl,
}


def mean_probability(log_probs: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The log of the weighted mean probability of each group of rows. Groups count from 0.

    Rankings are decided among probabilities close to 1, so those are averaged by their distance
    from 1, which keeps its digits.
    """
    totals = np.bincount(groups, weights)
    shares = (weights / totals[groups])[:, None]
    shape = (len(totals), log_probs.shape[1])
    peaks, scaled, shortfalls = np.full(shape, -np.inf), np.zeros(shape), np.zeros(shape)
    np.maximum.at(peaks, groups, log_probs)
    np.add.at(scaled, groups, shares * np.exp2(log_probs - peaks[groups]))
    np.add.at(shortfalls, groups, shares * np.expm1(log_probs * LN2))
    from_peak = peaks + np.log2(scaled)
    return np.where(from_peak > -1, np.log1p(np.maximum(shortfalls, -0.5)) / LN2, from_peak)


def product_over_pairs(pairs: np.ndarray) -> np.ndarray:
    """The `simplified` phrase probability: each word's mean over the pairs it is in, multiplied.

    `pairs` is (phrases, pairs in a phrase, 2): the log-probabilities of each pair's two words.
    """
    with np.errstate(invalid="ignore"):
        inner_words = np.logaddexp2(pairs[:, :-1, 1], pairs[:, 1:, 0]) - 1
    return pairs[:, 0, 0] + inner_words.sum(axis=1) + pairs[:, -1, 1]


def with_subphrases(
    own_score: Callable[[int, int], np.ndarray], length: int, sign: int
) -> np.ndarray:
    """Add (`sign` 1) or subtract (-1) the mean score of all proper subphrases, recursively.

    `own_score(offset, length)` gives the plain scores of one stretch of the phrases.
    """
    scores: dict[tuple[int, int], np.ndarray] = {}
    for size in range(2, length + 1):
        for start in range(length - size + 1):
            inside = [
                score
                for (other_start, other_size), score in scores.items()
                if start <= other_start and other_start + other_size <= start + size
            ]
            scores[start, size] = own_score(start, size)
            if inside:
                scores[start, size] = scores[start, size] + sign * np.mean(inside, axis=0)
    return scores[0, length]
