"""The spans that could be chunks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.chunker.words import WordFacts

MAX_WORDS = 5


@dataclass(frozen=True)
class Candidates:
    """Spans of some words, by their first word and length."""

    words: WordFacts
    first: np.ndarray
    length: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.words, self.first[chosen], self.length[chosen])

    @cached_property
    def last(self) -> np.ndarray:
        return self.first + self.length - 1

    def inner_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of a word's value between the first and the last word; 0 for two words."""
        # Not by running totals, whose rounding would depend on the other texts of a batch.
        inner = (
            np.where(place < self.length - 1, values.take(self.first + place, mode="clip"), 0)
            for place in range(1, MAX_WORDS - 1)
        )
        return sum(inner) / np.maximum(self.length - 2, 1)

    def before(self, values: np.ndarray) -> np.ndarray:
        """The value of the word before; 0 at the start of a sentence."""
        return np.where(self.words.starts_sentence[self.first], 0, values[self.first - 1])

    def after(self, values: np.ndarray) -> np.ndarray:
        """The value of the word after; 0 at the end of a sentence."""
        following = np.append(np.where(self.words.starts_sentence, 0, values), 0)
        return following[self.last + 1]

    def best_rivals(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """For each span, the highest value of the others around, inside and across it, or 0."""
        table = np.zeros((len(self.words) + 2 * MAX_WORDS, MAX_WORDS + 1))
        table[self.first + MAX_WORDS, self.length] = values
        best = {relation: np.zeros(len(self)) for relation in ("around", "inside", "across")}
        for length in range(2, MAX_WORDS + 1):
            for start in range(1 - length, MAX_WORDS):
                rival = table[self.first + MAX_WORDS + start, length]
                around = (start <= 0) & (start + length >= self.length)
                inside = (start >= 0) & (start + length <= self.length)
                relations = {
                    "around": around & ~inside,
                    "inside": inside & ~around,
                    "across": (start < self.length) & ~around & ~inside,
                }
                for relation, holds in relations.items():
                    np.fmax(best[relation], rival, out=best[relation], where=holds)
        return best


def find_candidates(words: WordFacts) -> Candidates:
    """Spans of 2 to `MAX_WORDS` words in one sentence, with no punctuation mark at either end."""
    lengths = np.arange(2, MAX_WORDS + 1)
    first, length = np.repeat(np.arange(len(words)), len(lengths)), np.tile(lengths, len(words))
    spans = Candidates(words, first, length)[first + length <= len(words)]
    crosses = any_between(words.starts_sentence, spans.first + 1, spans.last + 1)
    return spans[~crosses & ~words.is_symbol[spans.first] & ~words.is_symbol[spans.last]]
