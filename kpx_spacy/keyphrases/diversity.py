"""EmbedRank++ (Bennani-Smires et al. 2018): maximal marginal relevance, for any method's scores."""

import numpy as np


def choose_diverse(
    scores: np.ndarray, vectors: np.ndarray, diversity: float, top_n: int
) -> list[int]:
    """The best phrase, then each time the best that is unlike those already chosen."""
    relevance = (1 - diversity) * _standardised(scores, scores)
    chosen = [int(np.argmax(scores))]
    likeness = np.full(len(scores), -np.inf)
    while len(chosen) < min(top_n, len(scores)):
        cosines = vectors @ vectors[chosen[-1]]
        likeness = np.maximum(likeness, _standardised(cosines, np.delete(cosines, chosen[-1])))
        gain = relevance - diversity * likeness
        gain[chosen] = -np.inf
        chosen.append(int(np.argmax(gain)))
    return chosen


def _standardised(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    return (values - sample.mean()) / (sample.std() or 1)
