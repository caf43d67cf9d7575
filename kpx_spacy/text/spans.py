"""Spans of some words, with or without gaps."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Self

import numpy as np

from kpx_spacy.arrays import any_between, best_without_overlap, concatenated_ranges
from kpx_spacy.text.words import Words

MAX_GAPPED_WORDS = 63


@dataclass(frozen=True)
class Spans[W: Words]:
    """Span `i` reaches over `start[i]:end[i]` of `text`. A subclass may add arrays of its own.

    With `members`, a span holds only the words whose bits are set there, from bit 0 for its first.
    """

    text: W
    start: np.ndarray
    end: np.ndarray
    _: KW_ONLY
    members: np.ndarray | None = None

    @staticmethod
    def from_members[T: Words](text: T, start: np.ndarray, members: np.ndarray) -> Spans[T]:
        """Each ends with its last member."""
        length = (members[:, None] >> np.arange(MAX_GAPPED_WORDS) > 0).sum(axis=1)
        return Spans(text, start, start + length, members=members)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        own: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        own |= {name: array[rows] for name, array in own.items() if isinstance(array, np.ndarray)}
        return replace(self, **own)

    @property
    def last(self) -> np.ndarray:
        return self.end - 1

    @property
    def length(self) -> np.ndarray:
        return self.end - self.start

    @property
    def n_members(self) -> np.ndarray:
        if self.members is None:
            return self.length
        return np.bitwise_count(self.members).astype(np.int64)

    @property
    def has_gap(self) -> np.ndarray:
        return self.n_members < self.length

    def member_words(self) -> tuple[np.ndarray, np.ndarray]:
        """Every word of every span, in order, and beside each the number of its span."""
        words, owners = concatenated_ranges(self.start, self.end)
        if self.members is None:
            return words, owners
        is_member = self.members[owners] >> (words - self.start[owners]) & 1 == 1
        return words[is_member], owners[is_member]

    def any(self, flags: np.ndarray) -> np.ndarray:
        """Whether each span holds a word that has the flag."""
        if self.members is None:
            return any_between(flags, self.start, self.end)
        words, owners = self.member_words()
        return np.bincount(owners[flags[words]], minlength=len(self)) > 0

    def all(self, flags: np.ndarray) -> np.ndarray:
        return ~self.any(~flags)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of each span's words."""
        words, owners = self.member_words()
        return np.bincount(owners, values[words], minlength=len(self)) / self.n_members

    def before(self, values: np.ndarray) -> np.ndarray:
        """The value of the word before each span; 0 at the start of a sentence."""
        is_first = self.text.starts_sentence[self.start]
        return np.where(is_first, values.dtype.type(0), values[self.start - 1])

    def after(self, values: np.ndarray) -> np.ndarray:
        """The value of the word after each span; 0 at the end of a sentence."""
        is_last = self.text.starts_sentence.take(self.end, mode="wrap")
        return np.where(is_last, values.dtype.type(0), values.take(self.end, mode="wrap"))

    def best_without_overlap(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        """The indices of those that are taken when the best go first, best first."""
        return best_without_overlap(self.start, self.length, scores, threshold)


def without_outer_breaks(
    text: Words, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of a slot's fillers, without a comma at either end."""
    is_break = text.is_break
    return start + is_break[start], end - is_break[end - 1]


def all_spans(starts_sentence: np.ndarray, lengths: range) -> tuple[np.ndarray, np.ndarray]:
    """The start and end of every span of these lengths within one sentence, in text order."""
    start = np.repeat(np.arange(len(starts_sentence)), len(lengths))
    end = start + np.tile(np.array(lengths, dtype=np.int64), len(starts_sentence))
    fits = ~any_between(np.append(starts_sentence, [True] * lengths.stop), start + 1, end)
    return start[fits], end[fits]
