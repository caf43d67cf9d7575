"""Which spans of a corpus pass for phrases, and which for none, with no labels to go by."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from kpx_spacy.arrays import concatenated_ranges, covered
from kpx_spacy.measures.association import npmi
from kpx_spacy.tagger.rows import phrase_numbers
from kpx_spacy.text.names import is_whole_name
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.spelling import folded

MAX_WORDS = 5
# Of the npmi at a span's weakest pair of neighbours. Content words cohere by chance more easily.
_COHESIVE, _COHESIVE_CONTENT = 0.35, 0.5
_POOR_FROM = 0.7  # share of the ranking
_RANDOM_NEGATIVES = 0.4


class SilverRules:
    def __init__(self, spans: Spans) -> None:
        self.spans, self.text = spans, spans.text
        self.words = np.array(self.text.folded_forms, dtype=object)[self.text.form]
        self.is_alphabetic = self.text.where_form(str.isalpha)

    def label(self, ranking: Sequence[list[str]], top: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the phrases, which do not overlap, and of the negatives."""
        rank, is_content = (
            self._ranks(ranking),
            self.spans.all(self.is_alphabetic & ~self.text.is_stop),
        )
        is_cohesive = self.cohesion > np.where(is_content, _COHESIVE_CONTENT, _COHESIVE)
        priority = np.select(
            [is_whole_name(self.spans), rank < top, is_content & is_cohesive & self._is_repeated()],
            [3, 2 + 1 / (rank + 2), 1 + self.spans.length / (MAX_WORDS + 1)],
        )
        phrases = self.spans.best_without_overlap(priority, 1)

        is_taken = covered(self.spans.start[phrases], self.spans.end[phrases], len(self.words))
        overlaps = self.spans.any(is_taken)
        is_short = self.spans.all(self.is_alphabetic) & (self.spans.length <= 3) & ~overlaps
        # Most real phrases are too rare to be listed, and must not teach the opposite.
        is_doubtful = np.isfinite(rank) | (is_cohesive & (is_content | is_short))
        is_poor = np.isfinite(rank) & (rank >= _POOR_FROM * len(ranking))
        is_drawn = np.random.default_rng(0).random(len(rank)) < _RANDOM_NEGATIVES
        is_negative = is_poor | (is_content & ~is_cohesive) | (~is_doubtful & (overlaps | is_drawn))
        return phrases, np.flatnonzero(is_negative & (priority == 0))

    @cached_property
    def cohesion(self) -> np.ndarray:
        form = pd.factorize(self.words)[0]
        pair = pd.factorize(form[:-1] * len(form) + form[1:])[0]
        counts = np.bincount(form)[form]
        links = npmi(np.bincount(pair)[pair], np.c_[counts[:-1], counts[1:]], len(form))
        places, owners = concatenated_ranges(self.spans.start, self.spans.last)
        weakest = np.ones(len(self.spans.start))
        np.minimum.at(weakest, owners, links[places])
        return weakest

    def _ranks(self, ranking: Sequence[list[str]]) -> np.ndarray:
        """Each span's place in the ranking from 0, or infinity."""
        places: dict[tuple[str, ...], int] = {}
        for place, phrase in enumerate(ranking):
            places.setdefault(tuple(folded(word, self.text.lang) for word in phrase), place)
        words, bounds = self.words.tolist(), zip(self.spans.start, self.spans.end, strict=True)
        return np.array([places.get(tuple(words[a:b]), np.inf) for a, b in bounds], dtype=float)

    def _is_repeated(self) -> np.ndarray:
        """UCPhrase's sign of a phrase: it comes twice in one document."""
        numbers = phrase_numbers(self.spans)
        return np.bincount(numbers)[numbers] > 1
