"""Latent Dirichlet allocation (Blei et al. 2003), by variational Bayes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import digamma
from spacy.language import Language

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.resources.collection import Collection
from kpx_spacy.keyphrases.resources.resource import Resource

_MAX_TOPICS, _MAX_WORDS = 50, 30_000
# Of a larger collection, a sample of passages with so many different words in all.
_MAX_ENTRIES = 400_000
_PRIOR = 0.1
_N_STEPS = 50


@dataclass(eq=False)
class Topics(Resource):
    setting: ClassVar[str] = "collection"
    is_required: ClassVar[bool] = False

    keys: list[str]  # the words' common forms
    weights: np.ndarray  # for each word and topic, its expected count and the prior

    @classmethod
    def read(cls, path: Path, nlp: Language) -> Self:
        return cls.of(Collection.read(path, nlp))

    @classmethod
    def of(cls, collection: Collection) -> Self:
        random = np.random.default_rng(0)
        counts = collection.counts()
        order = random.permutation(len(collection))
        counts = counts[order[np.cumsum(np.diff(counts.indptr)[order]) <= _MAX_ENTRIES]]
        totals = counts.sum(axis=0)
        kept = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), _MAX_WORDS)]
        counts = counts[:, kept]

        n_topics = int(np.clip(np.sqrt(counts.shape[0]), 2, _MAX_TOPICS))
        weights = random.gamma(100, 0.01, (len(kept), n_topics)).astype(np.float32)
        mixtures = np.ones((counts.shape[0], n_topics), dtype=np.float32)
        for _ in range(_N_STEPS if len(kept) else 0):
            mixtures, weights = _step(counts, mixtures, _expected(weights, axis=0))
        return cls([collection.keys[number] for number in kept], weights)

    @classmethod
    def of_own_passages(cls, document: Candidates) -> Self:
        return cls.of(Collection.of_own_passages(document))

    def place(self, document: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """The document's share of each topic, and each word type's probability in each topic.

        A word that the topics lack has none.
        """
        numbers = np.array([self._numbers.get(key, -1) for key in document.type_keys])
        is_known = numbers >= 0
        weights, totals = self.weights[numbers[is_known]], self._totals
        probabilities = np.zeros((len(numbers), len(totals)))
        probabilities[is_known] = weights / totals

        counts = sparse.csr_array(np.bincount(document.word_types)[None, is_known])
        mixture, words = np.ones((1, len(totals))), np.exp(digamma(weights) - digamma(totals))
        for _ in range(_N_STEPS):
            mixture, _ = _step(counts, mixture, words)
        return mixture[0] / mixture.sum(), probabilities

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.weights.sum(axis=0, dtype=np.float64)


def _expected(weights: np.ndarray, axis: int) -> np.ndarray:
    """The geometric mean of a Dirichlet distribution."""
    return np.exp(digamma(weights) - digamma(weights.sum(axis=axis, keepdims=True)))


def _step(
    counts: sparse.csr_array, mixtures: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Share each count among the topics, and sum the shares by passage and by word."""
    passages = _expected(mixtures, axis=1)
    of_entries = np.repeat(passages, np.diff(counts.indptr), axis=0)
    totals = np.einsum("ij,ij->i", of_entries, words[counts.indices])
    ratios = sparse.csr_array((counts.data / totals, counts.indices, counts.indptr), counts.shape)
    return _PRIOR + passages * (ratios @ words), _PRIOR + words * (ratios.T @ passages)
