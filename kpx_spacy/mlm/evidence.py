"""Which probabilities each measure needs of a span, and its score from them.

A measure reads its evidence through a function, so the same code scores single spans and corpus
types, whose probabilities are averaged over occurrences first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kpx_spacy.errors import check_choice
from kpx_spacy.measures.phraseness import (
    BOUNDARY_MEASURES,
    pointwise_kl,
    product_over_pairs,
    with_subphrases,
)
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.probes import LogProbs, Probe

Layout = tuple[Probe, ...]
"""The probes to make of a span; its evidence has one column for each."""

Evidence = Callable[[int, int], np.ndarray]
"""From an offset and a length inside some phrases to the evidence of those stretches."""

PHRASENESS_MEASURES = (*BOUNDARY_MEASURES, "ideal", "simplified")
_FIRST, _LAST = ("first_cond", "first_prior"), ("last_cond", "last_prior")
# What the columns of a boundary layout are called in tables, for each direction.
BOUNDARY_COLUMNS = {"both": _FIRST + _LAST, "left_to_right": _FIRST, "right_to_left": _LAST}
_SUBPHRASE_SIGNS = {"none": 0, "bonus": 1, "malus": -1}


def boundary_layout(words: Sequence[int], direction: str = "both") -> Layout:
    """Cond and prior of the first word, then of the last. `words` may have gaps."""
    whole, first, last = tuple(words), words[0], words[-1]
    left = (Probe(whole[:-1], first, given=last), Probe(whole, first))
    right = (Probe(whole[1:], last, given=first), Probe(whole, last))
    return {"both": left + right, "left_to_right": left, "right_to_left": right}[direction]


def end_words_layout(length: int) -> Layout:
    """Like `boundary_layout`, but cond sees the whole rest of the span, not just the other end."""
    whole, last = tuple(range(length)), length - 1
    return (
        Probe((0,), 0, given=last),
        Probe(whole, 0),
        Probe((last,), last, given=0),
        Probe(whole, last),
    )


def frame_layout(left: Sequence[int], right: Sequence[int]) -> Layout:
    """The left part's words with the right part visible and masked, then the other way round."""
    both = (*left, *right)
    masks = [(tuple(left), left), (both, left), (tuple(right), right), (both, right)]
    return tuple(Probe(masked, word) for masked, part in masks for word in part)


def members_layout(members: Sequence[int]) -> Layout:
    """Each member with only itself masked, then each with all masked. A gap stays visible."""
    alone = (Probe((word,), word) for word in members)
    return (*alone, *(Probe(tuple(members), word) for word in members))


def word_by_word_layout(length: int) -> Layout:
    """Each word with only itself masked."""
    return tuple(Probe((word,), word) for word in range(length))


def whole_span_layout(length: int) -> Layout:
    """Each word with the whole span masked."""
    return tuple(Probe(tuple(range(length)), word) for word in range(length))


def layout_probes(layout: Layout, starts: np.ndarray) -> np.ndarray:
    """The probes, one row a span, for the spans that begin at the words `starts`."""
    return np.stack([probe.at(starts) for probe in layout], axis=1)


def read_evidence(
    layout: Layout, starts: np.ndarray, alignment: Alignment, log_probs: LogProbs
) -> np.ndarray:
    """The log-probabilities, one row a span, with NaN where there is nothing to measure."""
    evidence = log_probs(layout_probes(layout, starts)).astype(np.float64)
    for column, (masked, _, given) in enumerate(layout):
        if given is not None:
            start, end = alignment.word_start[starts + given], alignment.word_end[starts + given]
            if before := [word for word in masked if word < given]:
                start = np.maximum(start, alignment.word_end[starts + max(before)])
            if after := [word for word in masked if word > given]:
                end = np.minimum(end, alignment.word_start[starts + min(after)])
            evidence[start >= end, column] = np.nan
    return evidence


@dataclass(frozen=True)
class Phraseness:
    """One of the thesis's phraseness measures, with its settings."""

    measure: str = "npmi"
    direction: str = "both"
    subphrases: str = "none"

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, PHRASENESS_MEASURES)
        check_choice("direction", self.direction, BOUNDARY_COLUMNS)
        check_choice("subphrases setting", self.subphrases, _SUBPHRASE_SIGNS)

    def layout(self, length: int) -> Layout:
        if self.measure in BOUNDARY_MEASURES:
            return boundary_layout(range(length), self.direction)
        return word_by_word_layout(length) + whole_span_layout(length)

    def stretches(self, length: int) -> list[tuple[int, int]]:
        """The offsets and lengths whose evidence a phrase of this length needs."""
        sizes = [length] if self.subphrases == "none" else range(2, length + 1)
        if self.measure == "simplified":
            sizes = [2]
        return [(offset, size) for size in sizes for offset in range(length - size + 1)]

    def score(self, evidence: Evidence, length: int) -> np.ndarray:
        if sign := _SUBPHRASE_SIGNS[self.subphrases]:
            return with_subphrases(partial(self._own_score, evidence), length, sign)
        return self._own_score(evidence, 0, length)

    def _own_score(self, evidence: Evidence, offset: int, length: int) -> np.ndarray:
        if self.measure == "simplified":
            pairs = np.stack([evidence(offset + pair, 2) for pair in range(length - 1)], axis=1)
            return pointwise_kl(*map(product_over_pairs, np.split(pairs, 2, axis=2)))
        columns = evidence(offset, length)
        if self.measure == "ideal":
            return pointwise_kl(columns[:, :length].sum(axis=1), columns[:, length:].sum(axis=1))
        return BOUNDARY_MEASURES[self.measure](columns[:, ::2], columns[:, 1::2]).mean(axis=1)
