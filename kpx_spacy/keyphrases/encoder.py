"""Vectors for texts, phrases and words. Whatever is longer than a passage is read in several."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.mlm.alignment import Alignment, Sentence
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.mlm.states import row_states, word_means
from kpx_spacy.text.words import Words

# As much as sentence encoders are trained to read.
PASSAGE_PIECES = 254


class Passages(NamedTuple):
    """A text's pieces, cut between sentences where that is possible."""

    alignment: Alignment
    bounds: list[int]

    def rows(self) -> list[np.ndarray]:
        return [self.alignment.ids[start:end] for start, end in pairwise(self.bounds)]

    def of_words(self, words: np.ndarray) -> np.ndarray:
        """The number of the passage in which each of these words begins."""
        return np.searchsorted(self.bounds[1:-1], self.alignment.word_start[words], side="right")


class Encoder:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def pieces(self, strings: Sequence[str]) -> list[np.ndarray]:
        """The piece ids of each string."""
        alignment = self.engine.aligner.align([Sentence([text], [False]) for text in strings])
        bounds = zip(alignment.sentence_start, alignment.sentence_end, strict=True)
        return [alignment.ids[start:end] for start, end in bounds]

    def passages(self, text: Words, size: int = PASSAGE_PIECES) -> Passages:
        alignment = self.engine.aligner.align(text.sentences())
        size = min(size, self.engine.max_pieces)
        return Passages(alignment, cut_into_passages(np.unique(alignment.sentence_end), size))

    def embed(self, strings: Sequence[str]) -> np.ndarray:
        """A unit vector for each string read alone: the mean of its last states."""
        distinct = {string: number for number, string in enumerate(dict.fromkeys(strings))}
        size = min(PASSAGE_PIECES, self.engine.max_pieces)
        rows = [
            (number, ids[start : start + size])
            for number, ids in enumerate(self.pieces(list(distinct)))
            for start in range(0, len(ids), size)
        ]
        sums = np.zeros((len(distinct), self.engine.width), dtype=np.float32)
        for row, states in row_states(self.engine, [ids for _, ids in rows]):
            sums[rows[row][0]] += states[:, 0].sum(axis=0)
        return unit(sums)[[distinct[string] for string in strings]]

    def embed_groups(self, groups: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Like `embed`, for several lists in one go."""
        vectors = self.embed([string for group in groups for string in group])
        return np.split(vectors, running_total([len(group) for group in groups])[1:-1])

    def passage_states(
        self, texts: Sequence[Passages], layer: int = -1
    ) -> Iterator[list[np.ndarray]]:
        """For each text, the states of each passage, with those of its special tokens."""
        rows = [passages.rows() for passages in texts]
        states = dict(row_states(self.engine, [row for own in rows for row in own], [layer]))
        for first, end in pairwise(running_total([len(own) for own in rows])):
            yield [states.pop(row)[:, 0] for row in range(first, end)]

    def over_pieces(self, passages: Passages, values: list[np.ndarray]) -> np.ndarray:
        """From values for each passage's positions to their mean for each word."""
        pieces = np.concatenate([row[self.engine.text_positions] for row in values])
        return word_means(pieces, passages.alignment)

    def word_states(self, texts: Sequence[Words], layer: int = -1) -> Iterator[np.ndarray]:
        """For each text, a vector for each word in its context."""
        passages = [self.passages(text) for text in texts]
        return map(self.over_pieces, passages, self.passage_states(passages, layer), strict=True)


def cut_into_passages(sentence_ends: np.ndarray, size: int) -> list[int]:
    """The bounds of passages of at most `size`. Only a longer sentence is cut within."""
    bounds = [0]
    while len(bounds) == 1 or bounds[-1] < sentence_ends[-1]:
        n_fitting = np.searchsorted(sentence_ends, bounds[-1] + size, side="right")
        end = int(sentence_ends[n_fitting - 1]) if n_fitting else -1
        bounds.append(end if end > bounds[-1] or end == sentence_ends[-1] else bounds[-1] + size)
    return bounds


def min_max(values: np.ndarray) -> np.ndarray:
    """Scaled to run from 0 to 1."""
    return (values - values.min()) / (np.ptp(values) or 1)


def standardised(values: np.ndarray, sample: np.ndarray | None = None) -> np.ndarray:
    """In standard deviations from the mean of a sample, or from their own."""
    sample = values if sample is None else sample
    return (values - sample.mean()) / (sample.std() or 1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length 1, so that products are cosines. A zero vector stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
