"""EmbedRank++ (Bennani-Smires et al. 2018): maximal marginal relevance, for any method's scores."""

import numpy as np

from kpx_spacy.keyphrases.encoder import standardised


def choose_diverse(
    scores: np.ndarray, vectors: np.ndarray, diversity: float, top_n: int
) -> list[int]:
    """The best phrase, then each time the best that is unlike those already chosen."""
    relevance = (1 - diversity) * standardised(scores)
    chosen = [int(np.argmax(scores))]
    likeness = np.full(len(scores), -np.inf)
    while len(chosen) < min(top_n, len(scores)):
        cosines = vectors @ vectors[chosen[-1]]
        likeness = np.maximum(likeness, standardised(cosines, np.delete(cosines, chosen[-1])))
        gain = relevance - diversity * likeness
        gain[chosen] = -np.inf
        chosen.append(int(np.argmax(gain)))
    return chosen
