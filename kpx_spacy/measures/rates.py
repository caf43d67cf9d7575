"""How far a relative frequency can be trusted."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kpx_spacy.measures.keyness import Floats, as_floats


def rate_interval(
    frequency: ArrayLike, n_words: ArrayLike, *, confidence: float = 0.95
) -> tuple[Floats, Floats]:
    """Garwood's exact interval for a Poisson rate per word; NaN where there are no words."""
    frequency, n_words = as_floats(frequency, n_words)
    # Gamma quantiles are slow, and most counts recur.
    counts, inverse = np.unique(frequency, return_inverse=True)
    tail = (1 - confidence) / 2
    low = np.where(counts > 0, special.gammaincinv(counts, tail), 0)
    high = special.gammainccinv(counts + 1, tail)
    n_words = np.where(n_words > 0, n_words, np.nan)
    return low[inverse] / n_words, high[inverse] / n_words
