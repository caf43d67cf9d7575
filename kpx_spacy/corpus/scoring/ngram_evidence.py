"""A measure's evidence for n-gram types, with that of the stretches inside them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.scoring.contexts import Sampling, TypeEvidence, by_length
from kpx_spacy.mlm.evidence import Evidence, Layout


class Measure(Protocol):
    def layout(self, length: int) -> Layout: ...

    def stretches(self, length: int) -> list[tuple[int, int]]: ...


class NgramEvidence:
    """A stretch has its own type's evidence, from all of that type's contexts."""

    def __init__(self, ngrams: Ngrams, sampling: Sampling, measure: Measure) -> None:
        self._ngrams, self._measure = ngrams, measure
        self._types = TypeEvidence(ngrams, sampling, by_length(measure.layout))

    def raise_to(self, ids: np.ndarray, size: int, label: str) -> bool:
        """See `TypeEvidence.raise_to`."""
        needed = [
            self._ngrams.stretch(ids[rows], *stretch)
            for length, rows in self._by_length(ids)
            for stretch in self._measure.stretches(length)
        ]
        return self._types.raise_to(np.concatenate([ids[:0], *needed]), size, label)

    def apply(self, ids: np.ndarray, formula: Callable[[Evidence, int], np.ndarray]) -> np.ndarray:
        """`formula(evidence, length)` for each of `ids`, such as `Phraseness.score`."""
        values = np.full(len(ids), np.nan)
        for length, rows in self._by_length(ids):
            values[rows] = formula(self.evidence(ids[rows]), length)
        return values

    def evidence(self, ids: np.ndarray) -> Evidence:
        """The evidence of types that have one length."""
        return partial(self._of_stretch, ids)

    def own_columns(self, ids: np.ndarray, width: int) -> np.ndarray:
        """The evidence of whole types, where layouts have one width whatever the length."""
        return self._types.columns(width)[ids]

    def contexts(self, ids: np.ndarray) -> np.ndarray:
        """How many contexts stand behind each type: its own, else its rarest stretch's."""
        counts = self._types.contexts[ids]
        for length, rows in self._by_length(ids):
            if (0, length) not in (stretches := self._measure.stretches(length)):
                parts = [self._ngrams.stretch(ids[rows], *stretch) for stretch in stretches]
                counts[rows] = self._types.contexts[parts].min(axis=0)
        return counts

    def _of_stretch(self, ids: np.ndarray, offset: int, length: int) -> np.ndarray:
        stretches = self._ngrams.stretch(ids, offset, length)
        return self._types.columns(len(self._measure.layout(length)))[stretches]

    def _by_length(self, ids: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        lengths = self._ngrams.table["n_tokens"].to_numpy()[ids]
        return ((length, lengths == length) for length in np.unique(lengths).tolist())
