"""How close in meaning each word is to a corpus's key words, by the model's word vectors.

The vectors are the rows of the model's input table, so no text runs through the model.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.text.words import Sentence

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

_WORDS_AT_ONCE = 10_000
# Among few words the nearest and the farthest are accidents.
_LARGEST_DEVIATION = 3


def topic_deviations(words: Sequence[str], weights: np.ndarray, engine: "Engine") -> np.ndarray:
    """Each word's cosine to the weighted mean of all, in standard deviations above the average.

    A word's vector is the mean of its pieces'. A word that the model does not know gets 0.
    """
    # The leading word gives the first one a space before it, as in running text.
    alignment = engine.aligner.align([Sentence(["a", *words], [True] * (len(words) + 1))])
    known = np.flatnonzero(alignment.is_known[1:])
    deviations = np.zeros(len(words))
    if not weights[known].any():
        return deviations
    table = engine.forward.piece_embeddings.detach().float().cpu().numpy()
    places, rows = concatenated_ranges(
        alignment.word_start[known + 1], alignment.word_end[known + 1]
    )
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
    pieces = sparse.csr_array((shares, (rows, alignment.ids[places])), (len(known), len(table)))
    cosines = _cosines(pieces, table, weights[known])
    deviations[known] = (cosines - cosines.mean()) / (cosines.std() or 1)
    return deviations.clip(-_LARGEST_DEVIATION, _LARGEST_DEVIATION)


def _cosines(pieces: sparse.csr_array, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Up to a common factor. Vectors are taken from the average word, which they all resemble."""
    average = pieces.mean(axis=0).astype(np.float32) @ table

    def directions(part: slice) -> np.ndarray:
        vectors = pieces[part] @ table - average
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)

    parts = [slice(n, n + _WORDS_AT_ONCE) for n in range(0, len(weights), _WORDS_AT_ONCE)]
    topic = sum(weights[part] @ directions(part) for part in parts)
    return np.concatenate([directions(part) @ topic for part in parts])
