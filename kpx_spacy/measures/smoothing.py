"""N-gram language models that give every phrase a probability, seen or not.

Foreground and background share their word ids, which run from 0 to `vocabulary_size` - 1. A history
is counted wherever it occurs, also at the end of a sentence, so that an unsmoothed phrase would get
frequency / corpus size, as it does in the foreground.
"""

from abc import ABC, abstractmethod

import numpy as np

from kpx_spacy.errors import KpxError
from kpx_spacy.measures.keyness import Floats
from kpx_spacy.measures.ngram_counts import Ids, NgramCounts, NgramTable

_LARGEST_DISCOUNTED_COUNT = 5  # Katz's choice.


class SmoothedModel(ABC):
    """A model whose order is that of the longest table of `counts`."""

    def __init__(self, counts: NgramCounts, vocabulary_size: int) -> None:
        self.counts = counts
        self.vocabulary_size = vocabulary_size

    @abstractmethod
    def conditional(self, ngrams: Ids) -> Floats:
        """The probability of each row's last word after the words before it."""

    def log_probability(self, ngrams: Ids) -> Floats:
        """log2 of the probability of each row, by the chain rule."""
        order = len(self.counts.tables)
        ends = range(1, ngrams.shape[1] + 1)
        factors = [self.conditional(ngrams[:, max(end - order, 0) : end]) for end in ends]
        return np.log2(factors).sum(axis=0)


class AddDeltaModel(SmoothedModel):
    """Every word is taken to follow every history `delta` times more often than it did."""

    def __init__(self, counts: NgramCounts, vocabulary_size: int, *, delta: float = 0.01) -> None:
        if not delta > 0:
            raise KpxError(f"Add-delta smoothing needs a delta above 0, not {delta}.")
        super().__init__(counts, vocabulary_size)
        self.delta = delta

    def conditional(self, ngrams: Ids) -> Floats:
        histories = self.counts.count(ngrams[:, :-1]) + self.delta * self.vocabulary_size
        return (self.counts.count(ngrams) + self.delta) / histories


class KatzModel(SmoothedModel):
    """Katz's back-off: what Good-Turing takes from rare n-grams goes to the unseen ones.

    They share it as the model with one word less of history would; unseen words share it evenly.
    The tables should be complete, since the discounts come from the n-grams that occur once.
    """

    def __init__(self, counts: NgramCounts, vocabulary_size: int) -> None:
        super().__init__(counts, vocabulary_size)
        self._seen: list[Floats] = []
        self._back_off: list[tuple[NgramTable, Floats]] = []
        for table in counts.tables:
            self._add_order(table)

    def conditional(self, ngrams: Ids) -> Floats:
        if ngrams.shape[1] == 0:
            # One place is kept for words outside the vocabulary, so some word is always unseen.
            return np.full(len(ngrams), 1 / (self.vocabulary_size + 1))
        index = ngrams.shape[1] - 1
        probabilities = self.counts.tables[index].look_up(ngrams, self._seen[index], 0.0)
        is_unseen = probabilities == 0
        unseen = ngrams[is_unseen]
        histories, weights = self._back_off[index]
        weight = histories.look_up(_histories(unseen), weights, 1.0)
        probabilities[is_unseen] = weight * self.conditional(unseen[:, 1:])
        return probabilities

    def _add_order(self, table: NgramTable) -> None:
        histories = NgramTable(_histories(table.ngrams))
        # Both tables are sorted, so each history's n-grams are one run.
        history_of = np.repeat(np.arange(len(histories.counts)), histories.counts.astype(int))
        totals = self.counts.count(histories.ngrams[:, 1:])
        kept = good_turing_counts(table.counts)
        freed = np.bincount(history_of, table.counts - kept)
        # A history with only frequent followers frees nothing, and would rule out all others.
        extra = freed == 0
        freed, totals = freed + extra, totals + extra
        lower_seen = np.bincount(history_of, self.conditional(table.ngrams[:, 1:]))
        self._seen.append(kept / totals[history_of])
        self._back_off.append((histories, freed / totals / (1 - lower_seen)))


def good_turing_counts(counts: Floats) -> Floats:
    """Counts after Katz's discount. One that too little data puts outside (0, 1] is not applied."""
    limit = _LARGEST_DISCOUNTED_COUNT
    classes = np.minimum(counts, limit + 2).astype(int)
    n_types = np.bincount(classes, minlength=limit + 3)
    rare = np.arange(1, limit + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        frequent_share = (limit + 1) * n_types[limit + 1] / n_types[1]
        turing = (rare + 1) * n_types[rare + 1] / (rare * n_types[rare])
        estimates = (turing - frequent_share) / (1 - frequent_share)
    discounts = np.ones(limit + 3)
    discounts[rare] = np.where((estimates > 0) & (estimates <= 1), estimates, 1)
    return counts * discounts[classes]


def _histories(ngrams: Ids) -> Ids:
    """All but the last word, behind a column of zeros that gives the empty history a key."""
    return np.pad(ngrams[:, :-1], ((0, 0), (1, 0)))
