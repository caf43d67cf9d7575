"""How near in meaning words are to a corpus's core terms: the likeliest rows of its list."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

_NEAREST = 5
# For unit vectors. It keeps a few hundred words from being learnt by heart.
_RIDGE = 10.0
# Among few words the nearest and the farthest are accidents.
_LARGEST_DEVIATION, _FEWEST_WORDS = 3, 200


def word_vectors(words: list[str], engine: Engine) -> np.ndarray:
    """Unit vectors, taken from the average word, which they all resemble."""
    from kpx_spacy.keyphrases.encoder import Encoder, unit

    vectors = Encoder(engine).embed(words).astype(np.float64)
    return unit(vectors - vectors.mean(axis=0))


def predicted(vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """As much of each word's value as its meaning explains: a ridge regression's fit."""
    scatter = vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1])
    return _deviations(vectors @ np.linalg.solve(scatter, vectors.T @ (values - values.mean())))


def nearness(vectors: np.ndarray, is_core: np.ndarray) -> np.ndarray:
    """Each word's mean cosine to the nearest core words other than itself."""
    core = np.flatnonzero(is_core)
    cosines = vectors @ vectors[core].T
    cosines[core, np.arange(len(core))] = 0
    return _deviations(np.sort(cosines, axis=1)[:, -_NEAREST:].sum(axis=1))


def _deviations(values: np.ndarray) -> np.ndarray:
    deviations = (values - values.mean()) / max(values.std(), 1e-6)
    trust = min(len(values) / _FEWEST_WORDS, 1)
    return trust * deviations.clip(-_LARGEST_DEVIATION, _LARGEST_DEVIATION)
