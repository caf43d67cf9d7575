"""Cutting words into the rows that a head reads, and listing the spans in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kpx_spacy.arrays import concatenated_ranges, numbered, running_total
from kpx_spacy.mlm.states import overlapping_windows
from kpx_spacy.text.spans import Spans, all_spans
from kpx_spacy.text.words import Words

MAX_ROW_WORDS = 256
# Rows overlap by an eighth of their length, and a phrase must fit into the overlap.
MAX_PHRASE_WORDS = MAX_ROW_WORDS // 8
# Keeps memory flat, however long a document is.
_WORDS_PER_GROUP = 4096
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def phrase_numbers(spans: Spans) -> np.ndarray:
    """Spans get the same number if they spell the same in one document, whatever the case."""
    text = spans.text
    spelled = (numbered(text.folded_forms)[1][text.form] + 1).astype(np.uint64)
    key = text.document[spans.start].astype(np.uint64) << np.uint64(32)
    for step in range(int(spans.length.max(initial=0))):
        longer = spans.length > step
        key[longer] = (key[longer] + spelled[spans.start[longer] + step]) * _HASH_FACTOR
    return np.unique(key, return_inverse=True)[1]


@dataclass(frozen=True)
class Rows:
    """Stretches of a text laid end to end, and the candidate spans in them."""

    text: Words
    bounds: np.ndarray  # of the rows, among `word`
    word: np.ndarray  # index in the text; words in an overlap come twice
    starts_sentence: np.ndarray
    first: np.ndarray  # per span: its first word, among `word`
    length: np.ndarray
    is_own: np.ndarray  # per span: no other row answers for it

    @property
    def spans(self) -> Spans:
        """The candidates, in the text."""
        return Spans(self.text, self.word[self.first], self.word[self.first] + self.length)

    @property
    def slices(self) -> list[slice]:
        """Each row's words in the text."""
        starts, sizes = self.word[self.bounds[:-1]].tolist(), np.diff(self.bounds).tolist()
        return [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]


def plan_rows(
    text: Words, lengths: range, context_words: int, documents: np.ndarray | None = None
) -> Iterator[Rows]:
    """Groups of rows that cover the text, or some of its documents.

    A row is a sentence, or as many of a document's sentences as fit `context_words`.
    """
    passages: list[tuple[int, int]] = []
    for start, end in pairwise(text.sentence_bounds.tolist()):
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


def _rows(text: Words, windows: np.ndarray, lengths: range) -> Rows:
    start, end, own_start, own_end = windows.T
    word, row = concatenated_ranges(start, end)
    bounds = running_total(end - start)
    starts_sentence = text.starts_sentence[word]
    starts_sentence[bounds[:-1]] = True
    first, end = all_spans(starts_sentence, lengths)
    is_own = (word >= own_start[row]) & (word < own_end[row])
    return Rows(text, bounds, word, starts_sentence, first, end - first, is_own[first])
