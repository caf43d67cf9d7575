"""Finding a list's best rows with few contexts, by giving them to rows whose place is in doubt.

A row's score is its weight, which counts give, times a value that the model has to measure. Each
value is held as a normal belief: a guess from counts, corrected by the contexts seen so far.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kpx_spacy.corpus.scoring.rounds import TOP_ROWS, best

_FIRST_ROWS, _ROWS_OF_A_ROUND, _MOST_ROUNDS, _MOST_CONTEXTS = 800, 250, 20, 13
# How far a value lies from its guess, and from what one context shows.
_GUESS_SPREAD, _CONTEXT_SPREAD = 0.17, 0.13
# Screening ends when so few of the top rows are expected to be wrong.
_TOLERATED_SHARE = 0.04


class Sight(NamedTuple):
    """Each row's value so far (NaN without one), and the relative cost of one more context."""

    values: np.ndarray
    costs: np.ndarray


def screen(
    look: Callable[[np.ndarray, str], Sight],
    weights: np.ndarray,
    guesses: np.ndarray,
    available: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """How many contexts each row got, and the guesses on the scale of the values.

    `look` gives each row a number of contexts, of those that are `available`, under a label.
    """
    from scipy.special import ndtr

    sizes = np.zeros(len(weights), dtype=np.int64)
    sizes[best(weights * (guesses + 1.5 * _GUESS_SPREAD), _FIRST_ROWS)] = 1
    for number in range(_MOST_ROUNDS + 1):
        values, costs = look(sizes, f"round {number + 1}")
        values, is_seen = np.nan_to_num(values), sizes > 0
        guesses = guesses * values[is_seen].mean() / max(guesses[is_seen].mean(), 1e-9)
        variance = _variance(sizes, available)
        doubt = variance / _GUESS_SPREAD**2
        scores = weights * (doubt * guesses + (1 - doubt) * values)
        cut = scores[best(scores, TOP_ROWS)[-1]]
        is_misplaced = ndtr(-np.abs(scores - cut) / (weights * np.sqrt(variance) + 1e-9))
        # A row on the wrong side puts another one there.
        is_settled = len(sizes) <= TOP_ROWS or is_misplaced.sum() / 2 <= _TOLERATED_SHARE * TOP_ROWS
        if is_settled or number == _MOST_ROUNDS:
            break
        more = np.minimum(sizes + np.maximum(sizes // 2, 1), available).clip(max=_MOST_CONTEXTS)
        learnt = np.sqrt(1 - _variance(more, available) / variance)
        worth = is_misplaced * learnt / (costs * np.maximum(more - sizes, 1))
        chosen = best(worth, _ROWS_OF_A_ROUND)
        chosen = chosen[worth[chosen] > 0]
        sizes[chosen] = more[chosen]
    return sizes, guesses


def _variance(sizes: np.ndarray, available: np.ndarray) -> np.ndarray:
    """Of the belief in each value. All of a row's contexts leave none to speak of."""
    sampling = _CONTEXT_SPREAD**2 * np.maximum(1 / np.maximum(sizes, 1) - 1 / available, 1e-6)
    return 1 / (1 / _GUESS_SPREAD**2 + (sizes > 0) / sampling)
