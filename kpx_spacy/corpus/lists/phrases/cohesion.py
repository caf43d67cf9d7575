"""The model's view of units, from as few contexts as decide the top of their list."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.scoring.contexts import ALL, Sampling, TypeEvidence, by_length
from kpx_spacy.corpus.scoring.rounds import TOP_ROWS, best, sample_size
from kpx_spacy.corpus.scoring.screening import Sight, screen
from kpx_spacy.measures.phraseness import cohesion
from kpx_spacy.mlm.evidence import BOUNDARY_COLUMNS, end_words_layout

# The best rows get at least so many contexts, since their order is read.
_LEAST_CONTEXTS = {TOP_ROWS: 3, 30: 8}
# Scoring lets some rows sink, and others move up into their places.
_MOST_REFILLS = 12
# In a shorter list, scoring the best rows twice costs more than a quicker model saves.
_FEWEST_FOR_ROUGH = 2_000
# A part that is so far behind its unit's best, in one context, gets no more.
_HOPELESS = 0.12
# Cohesion with no association in the corpus, and what a count-based npmi of 1 adds to it.
_GUESS, _GUESS_PER_NPMI = 0.25, 0.35


class UnitCohesion:
    """Completing a stump must not cost it its place in the list, so a unit is as cohesive as the
    best of itself and the parts folded into it. `splits` has a row for each of both."""

    def __init__(
        self, sampling: Sampling, ngrams: Ngrams, splits: pd.DataFrame, wholes: pd.Series
    ) -> None:
        self._sampling, self._ngrams, self._ids = sampling, ngrams, splits.index.to_numpy()
        units = wholes.reindex(self._ids).fillna(splits.index.to_series()).to_numpy(np.int64)
        self._units, self._unit = np.unique(units, return_inverse=True)
        self._is_unit = units == self._ids
        self._n_words = ngrams.table.loc[self._ids, ["n_words"]].to_numpy(np.int64)
        pieces = sampling.prober.end_word_pieces
        self._n_pieces = ngrams.mean(pieces, self._ids, threads=False).clip(min=1)
        # The model can say little of a word that it knows only in pieces: counts set a floor.
        self._floor = (1 - 1 / self._n_pieces) * splits[["first", "last"]].to_numpy() ** 2
        self._guesses = _GUESS + _GUESS_PER_NPMI * self._by_unit(splits["weakest"].to_numpy())

    def table(self, weights: np.ndarray, rough: Callable[[], Sampling]) -> pd.DataFrame:
        """A row for each unit, in rising order. `score` is its weight times its cohesion."""
        exact = self._evidence(self._sampling)
        if self._sampling.max_contexts != "auto":
            size = sample_size(self._sampling.max_contexts, ALL)
            exact.raise_to(self._ids, size, "Scoring phrases")
            table = self._columns(exact)
            return table.assign(score=weights * table["cohesion"], screened=False)
        is_quicker = (
            len(weights) > _FEWEST_FOR_ROUGH and rough().prober is not self._sampling.prober
        )
        return self._screened(weights, self._evidence(rough()) if is_quicker else exact, exact)

    def _screened(
        self, weights: np.ndarray, rough: TypeEvidence, exact: TypeEvidence
    ) -> pd.DataFrame:
        def look(sizes: np.ndarray, label: str) -> Sight:
            self._raise(rough, sizes, self._contends(rough), f"Screening phrases, {label}")
            costs = np.bincount(self._unit, self._contends(rough)).clip(min=1)
            return Sight(self._cohesion(rough), costs)

        available = self._ngrams.table["distinct"].to_numpy()[self._units]
        sizes, guesses = screen(look, weights, self._guesses, available)
        screened, contends = self._columns(rough), self._contends(rough)

        def table() -> pd.DataFrame:
            own = self._columns(exact)
            is_screened = own["contexts"] == 0
            own = own.mask(is_screened, screened, axis=0)
            values = own["cohesion"].where((sizes > 0) | ~is_screened, guesses)
            return own.assign(score=weights * values, screened=is_screened)

        for _ in range(_MOST_REFILLS):
            wanted, scores = np.zeros_like(sizes), table()["score"].to_numpy()
            for n_rows, least in _LEAST_CONTEXTS.items():
                top = best(scores, n_rows)
                wanted[top] = np.maximum(sizes[top], least)
            if not self._raise(exact, wanted, contends, "Scoring the best phrases"):
                break
        return table()

    def _evidence(self, sampling: Sampling) -> TypeEvidence:
        return TypeEvidence(self._ngrams, sampling, by_length(end_words_layout))

    def _raise(
        self, evidence: TypeEvidence, sizes: np.ndarray, contends: np.ndarray, label: str
    ) -> bool:
        """A unit that one of its parts outdoes still needs one context, for its own columns."""
        own = sizes[self._unit]
        return evidence.raise_to(
            self._ids, np.where(contends, own, np.minimum(own, self._is_unit)), label
        )

    def _contends(self, evidence: TypeEvidence) -> np.ndarray:
        """Whether each unit or part may yet be the best of its unit."""
        own = self._own_cohesion(evidence)
        margin = _HOPELESS / np.sqrt(evidence.contexts[self._ids].clip(min=1))
        return ~(own + margin < self._by_unit(own)[self._unit])

    def _columns(self, evidence: TypeEvidence) -> pd.DataFrame:
        table = pd.DataFrame(
            evidence.columns(4)[self._units], self._units, list(BOUNDARY_COLUMNS["both"])
        )
        table.insert(0, "contexts", self._by_unit(evidence.contexts[self._ids]))
        table.insert(0, "cohesion", self._cohesion(evidence))
        return table

    def _cohesion(self, evidence: TypeEvidence) -> np.ndarray:
        own = self._own_cohesion(evidence)
        return np.where(evidence.contexts[self._units] > 0, self._by_unit(own), np.nan)

    def _own_cohesion(self, evidence: TypeEvidence) -> np.ndarray:
        log_probs = evidence.columns(4)[self._ids]
        ends = cohesion(log_probs[:, ::2], log_probs[:, 1::2], self._n_words, self._n_pieces)
        return np.sqrt(np.maximum(ends, self._floor).prod(axis=1))

    def _by_unit(self, values: np.ndarray) -> np.ndarray:
        """The highest among each unit and its parts."""
        return pd.Series(values).groupby(self._unit).max().to_numpy()
