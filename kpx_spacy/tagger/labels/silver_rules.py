"""Which spans of a corpus pass for phrases, and which for none, with no labels to go by."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from spacy.language import Language

from kpx_spacy.arrays import any_between, best_without_overlap, concatenated_ranges, covered
from kpx_spacy.measures.association import npmi
from kpx_spacy.tagger.rows import Text
from kpx_spacy.text.spelling import LANGUAGES_THAT_CAPITALISE_NOUNS, folded

MAX_WORDS = 5
# Of the npmi at a span's weakest pair of neighbours. Content words cohere by chance more easily.
_COHESIVE, _COHESIVE_CONTENT = 0.35, 0.5
_POOR_FROM = 0.7  # share of the ranking
_RANDOM_NEGATIVES = 0.4


class SilverRules:
    """Judges the spans that `first` and `length` list."""

    def __init__(self, text: Text, first: np.ndarray, length: np.ndarray, nlp: Language) -> None:
        self.text, self.first, self.length, self.nlp = text, first, length, nlp
        self.end = first + length
        self.words = np.array([folded(word) for word in text.words], dtype=object)
        stop_words = set(map(folded, nlp.Defaults.stop_words))
        self.is_stop = np.array([word in stop_words for word in self.words])
        self.is_alphabetic = np.array([word.isalpha() for word in self.words])

    def label(self, ranking: Sequence[str], top: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the phrases, which do not overlap, and of the negatives."""
        rank, is_content = self._ranks(ranking), self._all(self.is_alphabetic & ~self.is_stop)
        is_cohesive = self.cohesion > np.where(is_content, _COHESIVE_CONTENT, _COHESIVE)
        priority = np.select(
            [self._is_name(), rank < top, is_content & is_cohesive & self._is_repeated()],
            [3, 2 + 1 / (rank + 2), 1 + self.length / (MAX_WORDS + 1)],
        )
        phrases = best_without_overlap(self.first, self.length, priority, 1)

        is_taken = covered(self.first[phrases], self.end[phrases], len(self.words))
        overlaps = any_between(is_taken, self.first, self.end)
        is_short = self._all(self.is_alphabetic) & (self.length <= 3) & ~overlaps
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
        places, owners = concatenated_ranges(self.first, self.end - 1)
        weakest = np.ones(len(self.first))
        np.minimum.at(weakest, owners, links[places])
        return weakest

    def _all(self, flags: np.ndarray) -> np.ndarray:
        return ~any_between(~flags, self.first, self.end)

    def _ranks(self, ranking: Sequence[str]) -> np.ndarray:
        """Each span's place in the ranking from 0, or infinity."""
        places: dict[tuple[str, ...], int] = {}
        for place, doc in enumerate(map(self.nlp.tokenizer, ranking)):
            places.setdefault(tuple(folded(t.text) for t in doc if not t.is_space), place)
        words, bounds = self.words.tolist(), zip(self.first, self.end, strict=True)
        return np.array([places.get(tuple(words[a:b]), np.inf) for a, b in bounds], dtype=float)

    def _is_repeated(self) -> np.ndarray:
        """UCPhrase's sign of a phrase: it comes twice in one document."""
        numbers = self.text.phrase_numbers(self.first, self.length)
        return np.bincount(numbers)[numbers] > 1

    def _is_name(self) -> np.ndarray:
        """A whole run of capitalised words inside a sentence that is mostly in lower case."""
        if self.nlp.lang in LANGUAGES_THAT_CAPITALISE_NOUNS:
            return np.zeros(len(self.first), dtype=bool)
        words, starts = self.text.words, self.text.starts_sentence
        is_capital = np.array([word[0].isupper() for word in words]) & ~self.is_stop
        sentence = np.cumsum(starts) - 1
        is_prose = np.bincount(sentence, [w.islower() for w in words]) > np.bincount(sentence) / 2
        goes_on = np.append(is_capital & ~starts, False)[self.end]
        is_whole = ~starts[self.first] & ~is_capital[self.first - 1] & ~goes_on
        return self._all(is_capital) & is_whole & is_prose[sentence[self.first]]
