"""UKERank (Liang et al. 2021): nearness to the document, times centrality that favours its ends.

The paper reads 510 pieces. In a longer text, edges join the occurrences within each passage.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.registry import register_method

_PASSAGE_PIECES = 510
_THRESHOLD = 0.1  # of the edges' range
_INNER_SHARE = 0.9
_END_DISTANCE = 1.2


@register_method("ukerank", english_model="google-bert/bert-base-uncased", is_slow=True)
def ukerank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [encoder.passages(document.text, _PASSAGE_PIECES) for document in documents]
    for document, passages, rows in zip(
        documents, texts, encoder.passage_states(texts), strict=True
    ):
        vectors = document.over_words(encoder.over_pieces(passages, rows), np.maximum)
        whole = np.mean([row[0] for row in rows], axis=0)
        nearness = 1 / np.maximum(np.abs(vectors - whole).sum(axis=1), 1e-9)
        places = np.arange(len(vectors))
        depth = np.minimum(places, _END_DISTANCE * (len(places) - places))
        cuts = np.flatnonzero(np.diff(passages.of_words(document.first))) + 1
        centrality = [_centrality(vectors[part], depth[part]) for part in np.split(places, cuts)]
        scores = nearness * np.concatenate(centrality) * softmax(1 / (places + 1))
        yield document.over_occurrences(scores, np.maximum)


def _centrality(vectors: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """As a mean over the edges, so that passages of different lengths compare."""
    if len(vectors) == 1:
        return np.zeros(1)
    products, is_edge = vectors @ vectors.T, ~np.eye(len(vectors), dtype=bool)
    threshold = products[is_edge].min() + _THRESHOLD * np.ptp(products[is_edge])
    shares = np.where(depth[:, None] < depth, 1, _INNER_SHARE) * is_edge
    return (np.maximum(products - threshold, 0) * shares).sum(axis=1) / (len(vectors) - 1)
