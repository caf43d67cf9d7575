"""How strongly the words of a phrase attract each other, from counts.

`frequency` has one entry for each phrase. `word_frequencies` has a row for each phrase, holding
the corpus frequency of each of its words; NaN pads the rows of shorter phrases, so that one call
serves all lengths. `n_words` is the size of the corpus. A single word scores NaN.
"""

import numpy as np
from numpy.typing import ArrayLike

from kpx_spacy.measures.keyness import Floats, as_floats, log_likelihood


def pmi(frequency: ArrayLike, word_frequencies: ArrayLike, n_words: float) -> Floats:
    """log2 of the observed over the expected frequency; -inf for a phrase that never occurs."""
    return _log2(frequency) - _log_expected(word_frequencies, n_words)


def npmi(frequency: ArrayLike, word_frequencies: ArrayLike, n_words: float) -> Floats:
    """PMI over its greatest value, (length - 1) * -log2 p(phrase), so lengths are comparable.

    It is 1 if the words occur only in the phrase, 0 at chance, and -1 if the phrase never occurs.
    """
    greatest = (_lengths(word_frequencies) - 1) * (np.log2(n_words) - _log2(frequency))
    with np.errstate(invalid="ignore", divide="ignore"):
        ratio = pmi(frequency, word_frequencies, n_words) / greatest
    return np.select([greatest == np.inf, greatest == 0], [-1.0, 0.0], ratio)


def t_score(frequency: ArrayLike, word_frequencies: ArrayLike, n_words: float) -> Floats:
    """(observed - expected) / sqrt(observed); -inf for a phrase that never occurs."""
    (observed,) = as_floats(frequency)
    with np.errstate(divide="ignore"):
        return (observed - np.exp2(_log_expected(word_frequencies, n_words))) / np.sqrt(observed)


def log_dice(frequency: ArrayLike, word_frequencies: ArrayLike) -> Floats:
    """Rychlý's logDice: 14 + log2 of the phrase's frequency over the mean of its words'."""
    (words,) = as_floats(word_frequencies)
    return 14 + _log2(frequency) - _log2(np.nansum(words, axis=-1) / _lengths(words))


def binomial_likelihood_ratio(k1: ArrayLike, n1: ArrayLike, k2: ArrayLike, n2: ArrayLike) -> Floats:
    """Tomokiyo and Hurst's baseline: do k1 of n1 and k2 of n2 come from different binomials?

    This is G2 without its sign, so it is as high for avoidance as for attraction.
    """
    return np.abs(log_likelihood(k1, n1, k2, n2))


def phrase_likelihood_ratio(
    frequency: ArrayLike, start_frequency: ArrayLike, last_frequency: ArrayLike, n_words: float
) -> Floats:
    """The binomial likelihood ratio of a phrase's last word after its start, and elsewhere.

    The start is the phrase without its last word.
    """
    frequency, start, last = as_floats(frequency, start_frequency, last_frequency)
    other_places = n_words - start
    # In "tea tea tea" the first word follows nothing, yet is counted.
    elsewhere = np.minimum(last - frequency, other_places)
    return binomial_likelihood_ratio(frequency, start, elsewhere, other_places)


def _log2(counts: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log2(np.asarray(counts, dtype=np.float64))


def _lengths(word_frequencies: ArrayLike) -> Floats:
    (words,) = as_floats(word_frequencies)
    lengths = np.count_nonzero(~np.isnan(words), axis=-1)
    return np.where(lengths > 1, lengths, np.nan)


def _log_expected(word_frequencies: ArrayLike, n_words: float) -> Floats:
    """log2 of the frequency that the phrase would have if words were independent."""
    log_product = np.nansum(_log2(word_frequencies), axis=-1)
    return log_product - (_lengths(word_frequencies) - 1) * np.log2(n_words)
