"""Keyness from counts.

An item occurs `f1` times in the `n1` words of the focus corpus and `f2` times in the `n2` words of
the reference corpus. Arguments broadcast. A signed measure is negative for underuse, so negative
keywords are the other end of the same ranking. An unknown count (NaN) gives NaN.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]

_STAND_IN_FOR_ZERO = 0.5


def log_likelihood(f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike) -> Floats:
    """Dunning's G2 over all four cells of the contingency table, signed."""
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    hits, total = f1 + f2, n1 + n2
    misses = total - hits
    cells = [(f1, n1, hits), (f2, n2, hits), (n1 - f1, n1, misses), (n2 - f2, n2, misses)]
    half = sum(special.rel_entr(seen, _divide(row * column, total)) for seen, row, column in cells)
    return 2 * np.sign(f1 * n2 - f2 * n1) * np.abs(half)


def chi_squared(f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike) -> Floats:
    """Pearson's chi-squared without Yates's correction, signed."""
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    hits, total, excess = f1 + f2, n1 + n2, f1 * n2 - f2 * n1
    return _divide(total * excess * np.abs(excess), n1 * n2 * hits * (total - hits))


def log_ratio(f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike) -> Floats:
    """Hardie's log2 of the ratio of relative frequencies. A count of 0 is taken as 0.5."""
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    return np.log2(_never_zero(f1) * n2 / (_never_zero(f2) * n1))


def log_ratio_interval(
    f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike, *, confidence: float = 0.95
) -> tuple[Floats, Floats]:
    """The lower and upper end of the usual normal interval around `log_ratio`; always finite."""
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    variance = 1 / _never_zero(f1) - 1 / n1 + 1 / _never_zero(f2) - 1 / n2
    margin = special.ndtri((1 + confidence) / 2) * np.sqrt(variance) / np.log(2)
    estimate = log_ratio(f1, n1, f2, n2)
    return estimate - margin, estimate + margin


def conservative_log_ratio(
    f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike, *, alpha: float = 0.05
) -> Floats:
    """Evert's LRC: the log ratio nearest to 0 that the counts allow at the level `alpha`.

    It rests on the exact interval for two Poisson rates, since the normal one would rank an item
    that the reference lacks below one that it has once. For a Bonferroni correction, divide
    `alpha` by the number of items.
    """
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    size_ratio = np.log2(n2 / n1)
    lower = size_ratio + _lowest_log_odds(f1, f2, alpha / 2)
    upper = size_ratio - _lowest_log_odds(f2, f1, alpha / 2)
    return np.maximum(lower, 0) + np.minimum(upper, 0)


def simple_maths(
    f1: ArrayLike, n1: ArrayLike, f2: ArrayLike, n2: ArrayLike, *, smoothing: float = 1.0
) -> Floats:
    """Kilgarriff's ratio of smoothed frequencies per million. Below 1 means underuse."""
    f1, n1, f2, n2 = as_floats(f1, n1, f2, n2)
    return (1e6 * f1 / n1 + smoothing) / (1e6 * f2 / n2 + smoothing)


def tf_idf(frequency: ArrayLike, documents: ArrayLike, n_documents: ArrayLike) -> Floats:
    """Frequency times scikit-learn's smoothed idf, which stays positive with a single document."""
    frequency, documents, n_documents = as_floats(frequency, documents, n_documents)
    return frequency * (np.log((1 + n_documents) / (1 + documents)) + 1)


def text_dispersion_keyness(
    range1: ArrayLike, n_documents1: ArrayLike, range2: ArrayLike, n_documents2: ArrayLike
) -> Floats:
    """Egbert and Biber's keyness: signed G2 on the numbers of documents that hold the item."""
    return log_likelihood(range1, n_documents1, range2, n_documents2)


def as_floats(*counts: ArrayLike) -> list[Floats]:
    """Counts as doubles, because products of corpus sizes overflow 64-bit integers."""
    return [np.asarray(count, dtype=np.float64) for count in counts]


def _never_zero(count: Floats) -> Floats:
    return np.where(count == 0, _STAND_IN_FOR_ZERO, count)


def _divide(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient whose numerator is 0 wherever its denominator is; that gives 0."""
    return numerator / np.where(denominator == 0, 1, denominator)


def _lowest_log_odds(hits: Floats, misses: Floats, tail: float) -> Floats:
    """The Clopper-Pearson lower bound of hits : misses, in bits."""
    # Beta quantiles are slow, and most items share their pair of counts with many others.
    pairs, inverse = np.unique(hits + 1j * misses, return_inverse=True)
    share = np.where(pairs.real == 0, 0, special.betaincinv(pairs.real, pairs.imag + 1, tail))
    return (special.logit(share) / np.log(2))[inverse]
