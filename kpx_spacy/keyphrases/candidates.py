"""The phrases of a document that a method chooses from."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kpx_spacy.arrays import numbered
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.term_candidates import longest_runs
from kpx_spacy.text.variants import common_form, phrase_key
from kpx_spacy.text.word_classes import MODIFIER, NOUN
from kpx_spacy.text.words import Words

NO_WORD = -1


@dataclass(frozen=True)
class Candidates:
    """A text's distinct phrases in order of first appearance, and their occurrences in order."""

    text: Words
    classes: str
    phrases: list[str]  # each in its most frequent spelling
    # For each occurrence:
    phrase: np.ndarray  # into `phrases`
    first: np.ndarray  # its first word
    end: np.ndarray  # the word after its last
    id: str | None = None  # the document's

    def __len__(self) -> int:
        return len(self.phrases)

    @classmethod
    def find(
        cls, text: Words, classes: str, max_words: int, is_excluded: Callable[[str], bool]
    ) -> Self:
        """The longest runs of nouns and their modifiers. Variants of a phrase are one candidate."""
        numbers: dict[str, int] = {}
        spellings: list[Counter[str]] = []
        occurrences = []
        for first, end in longest_runs(text, classes, max_words, _layout_breaks(text, classes)):
            if is_excluded(spelling := text.stretch(first, end)):
                continue
            number = numbers.setdefault(phrase_key(spelling, text.lang), len(numbers))
            if number == len(spellings):
                spellings.append(Counter())
            # Of spellings that are equally frequent, one within a sentence has the true case.
            spellings[number][spelling] += 1000 - int(text.starts_sentence[first])
            occurrences.append((number, first, end))
        phrases = [counts.most_common(1)[0][0] for counts in spellings]
        return cls(text, classes, phrases, *np.array(occurrences, dtype=np.int64).reshape(-1, 3).T)

    @cached_property
    def spans(self) -> Spans:
        """The occurrences."""
        return Spans(self.text, self.first, self.end)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.phrase)

    @cached_property
    def first_occurrence(self) -> np.ndarray:
        """For each phrase, the number of its first occurrence."""
        return np.unique(self.phrase, return_index=True)[1]

    @cached_property
    def n_words(self) -> np.ndarray:
        return (self.end - self.first)[self.first_occurrence]

    @cached_property
    def phrase_keys(self) -> list[str]:
        """What each phrase shares with its variants."""
        return [phrase_key(phrase, self.text.lang) for phrase in self.phrases]

    @property
    def word_types(self) -> np.ndarray:
        """For each word, a number that it shares with its variants."""
        return self._types[1]

    @property
    def type_keys(self) -> np.ndarray:
        """The common form that each of those numbers stands for."""
        return self._types[0]

    @cached_property
    def _types(self) -> tuple[np.ndarray, np.ndarray]:
        return numbered(map(common_form(self.text.lang), self.text.words))

    @cached_property
    def content_words(self) -> np.ndarray:
        """The places of the nouns and modifiers."""
        return np.flatnonzero([kind in (NOUN, MODIFIER) for kind in self.classes])

    @cached_property
    def content_types(self) -> np.ndarray:
        """`word_types`, with NO_WORD in the place of all but the nouns and modifiers."""
        types = np.full(len(self.text), NO_WORD)
        types[self.content_words] = self.word_types[self.content_words]
        return types

    @property
    def title_end(self) -> int:
        """The end of the first sentence that has a candidate."""
        return int(self.text.sentence_bounds[self.text.sentence[self.first[0]] + 1])

    def over_words(self, values: np.ndarray, join: np.ufunc = np.add) -> np.ndarray:
        """From a value or a row for each word to one for each occurrence."""
        words, lengths = self.spans.member_words()[0], self.spans.length
        return join.reduceat(values[words], np.cumsum(lengths) - lengths)

    def over_occurrences(self, values: np.ndarray, join: np.ufunc = np.add) -> np.ndarray:
        """From a value or a row for each occurrence to one for each phrase."""
        order = np.argsort(self.phrase, kind="stable")
        return join.reduceat(values[order], np.cumsum(self.counts) - self.counts)

    def type_sums(self, values: np.ndarray, words: np.ndarray) -> np.ndarray:
        """From a value or a row for each word to the sum for each type, over these places."""
        sums = np.zeros((self.word_types.max() + 1, *values.shape[1:]), dtype=values.dtype)
        np.add.at(sums, self.word_types[words], values[words])
        return sums

    def phrase_sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each word type to the sum over each phrase's words."""
        return self.over_words(values[self.word_types])[self.first_occurrence]


def _layout_breaks(text: Words, classes: str) -> Iterator[int]:
    """The words after a tab or a heading. Other line ends may only wrap a paragraph."""
    gaps = list(re.finditer(r"[\t\n]", text.string))
    places = np.searchsorted(text.start_char, [gap.start() for gap in gaps]).tolist()
    for gap, place in zip(gaps, places, strict=True):
        if 0 < place < len(text):
            before, after = text.words[place - 1 : place + 1]
            may_end_heading = classes[place - 1] == NOUN and (before.islower() or gap is gaps[0])
            if gap[0] == "\t" or (may_end_heading and after[0].isupper()):
                yield place
