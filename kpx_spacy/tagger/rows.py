"""Cutting words into the rows that a head reads, and listing the spans in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kpx_spacy.arrays import any_between, concatenated_ranges, running_total
from kpx_spacy.mlm.states import overlapping_windows
from kpx_spacy.text.spelling import folded

MAX_ROW_WORDS = 256
# Rows overlap by an eighth of their length, and a phrase must fit into the overlap.
MAX_PHRASE_WORDS = MAX_ROW_WORDS // 8
# Keeps memory flat, however long a document is.
_WORDS_PER_GROUP = 4096
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Text:
    """The words of some documents, numbered straight through."""

    words: np.ndarray
    space_after: np.ndarray
    starts_sentence: np.ndarray
    document: np.ndarray

    def phrase_numbers(self, first: np.ndarray, length: np.ndarray) -> np.ndarray:
        """Spans get the same number if they spell the same in one document, whatever the case."""
        needed, place = np.unique(
            concatenated_ranges(first, first + length)[0], return_inverse=True
        )
        forms: dict[str, int] = {}
        form = [forms.setdefault(folded(word), len(forms) + 1) for word in self.words[needed]]
        spelled, offset = np.array(form, dtype=np.uint64)[place], running_total(length)[:-1]
        key = self.document[first].astype(np.uint64) << np.uint64(32)
        for step in range(int(length.max(initial=0))):
            longer = length > step
            key[longer] = (key[longer] + spelled[offset[longer] + step]) * _HASH_FACTOR
        return np.unique(key, return_inverse=True)[1]


@dataclass(frozen=True)
class Rows:
    """Stretches of a text laid end to end, and the candidate spans in them."""

    text: Text
    bounds: np.ndarray  # of the rows, among `word`
    word: np.ndarray  # index in the text; words in an overlap come twice
    starts_sentence: np.ndarray
    first: np.ndarray  # per span: its first word, among `word`
    length: np.ndarray
    is_own: np.ndarray  # per span: no other row answers for it

    @property
    def slices(self) -> list[slice]:
        """Each row's words in the text."""
        starts, sizes = self.word[self.bounds[:-1]].tolist(), np.diff(self.bounds).tolist()
        return [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]


def plan_rows(
    text: Text, lengths: range, context_words: int, documents: np.ndarray | None = None
) -> Iterator[Rows]:
    """Groups of rows that cover the text, or some of its documents.

    A row is a sentence, or as many of a document's sentences as fit `context_words`.
    """
    passages: list[tuple[int, int]] = []
    for start, end in pairwise([*np.flatnonzero(text.starts_sentence).tolist(), len(text.words)]):
        opening = passages[-1][0] if passages else start
        if text.document[opening] == text.document[start] and end - opening <= context_words:
            passages[-1:] = [(opening, end)]
        else:
            passages.append((start, end))
    windows = np.array(overlapping_windows(passages, MAX_ROW_WORDS), dtype=np.int64).reshape(-1, 4)
    if documents is not None:
        windows = windows[np.isin(text.document[windows[:, 0]], documents)]
    group = running_total(windows[:, 1] - windows[:, 0])[:-1] // _WORDS_PER_GROUP
    for part in np.split(windows, np.flatnonzero(np.diff(group)) + 1):
        if len(part):
            yield _rows(text, part, lengths)


def _rows(text: Text, windows: np.ndarray, lengths: range) -> Rows:
    start, end, own_start, own_end = windows.T
    word, row = concatenated_ranges(start, end)
    bounds = running_total(end - start)
    starts_sentence = text.starts_sentence[word]
    starts_sentence[bounds[:-1]] = True
    first = np.repeat(np.arange(len(word)), len(lengths))
    length = np.tile(np.array(lengths, dtype=np.int64), len(word))
    fits = ~any_between(
        np.append(starts_sentence, [True] * lengths.stop), first + 1, first + length
    )
    first, length = first[fits], length[fits]
    is_own = (word >= own_start[row]) & (word < own_end[row])
    return Rows(text, bounds, word, starts_sentence, first, length, is_own[first])
