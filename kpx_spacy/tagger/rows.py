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
_WORDS_PER_SECTION = 2048
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def phrase_numbers(spans: Spans, word_numbers: np.ndarray | None = None) -> np.ndarray:
    """Spans of one document share a number if their words do: by default, whatever the case."""
    text = spans.text
    if word_numbers is None:
        word_numbers = numbered(text.folded_forms)[1][text.form]
    spelled = (word_numbers + 1).astype(np.uint64)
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
    starts_section: np.ndarray  # A section is a document, or a part of a long one.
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
    text: Words,
    lengths: range,
    context_words: int,
    documents: np.ndarray | None = None,
    *,
    with_openings: bool = False,
) -> Iterator[Rows]:
    """Groups of rows that cover the text, or some of its documents.

    A row is a sentence, or as many of a document's sentences as fit `context_words`. A group
    holds whole sections, so what a head sees of a document does not depend on its batch.
    `with_openings`, each section starts with its document's first row.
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
    if not len(windows):
        return
    windows = _in_sections(windows, text.document[windows[:, 0]], with_openings)
    sections = np.flatnonzero(windows[:, -1])
    group = running_total(windows[:, 1] - windows[:, 0])[sections] // _WORDS_PER_GROUP
    for part in np.split(windows, sections[np.flatnonzero(np.diff(group)) + 1]):
        yield _rows(text, part, lengths)


def _in_sections(windows: np.ndarray, document: np.ndarray, with_openings: bool) -> np.ndarray:
    """The windows, with a further column for whether each starts a section."""
    opens = np.append(True, document[1:] != document[:-1])
    opening = np.flatnonzero(opens)[np.cumsum(opens) - 1]
    part = (windows[:, 0] - windows[opening, 0]) // _WORDS_PER_SECTION
    goes_on = ~opens & (np.diff(part, prepend=0) > 0)
    if not with_openings:
        return np.c_[windows, opens | goes_on]
    windows = np.c_[windows, opens]
    repeated = windows[opening[goes_on]]
    repeated[:, 3] = repeated[:, 2]  # It answers for no word.
    return np.insert(windows, np.flatnonzero(goes_on), repeated, axis=0)


def _rows(text: Words, windows: np.ndarray, lengths: range) -> Rows:
    start, end, own_start, own_end, opens_section = windows.T
    word, row = concatenated_ranges(start, end)
    bounds = running_total(end - start)
    starts_sentence = text.starts_sentence[word]
    starts_sentence[bounds[:-1]] = True
    starts_section = np.zeros_like(starts_sentence)
    starts_section[bounds[:-1]] = opens_section
    first, end = all_spans(starts_sentence, lengths)
    is_own = (word >= own_start[row]) & (word < own_end[row])
    return Rows(
        text, bounds, word, starts_sentence, starts_section, first, end - first, is_own[first]
    )
