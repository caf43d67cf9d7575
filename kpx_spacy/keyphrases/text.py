"""A document as plain data."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.text.variants import JOINERS


@dataclass(frozen=True)
class Text:
    """A string and its words: the arrays have an entry for each token that is not whitespace."""

    string: str
    lang: str
    start_char: np.ndarray
    end_char: np.ndarray
    starts_sentence: np.ndarray
    is_stop: np.ndarray
    tags: np.ndarray | None = None  # Universal Dependencies' parts of speech

    def __len__(self) -> int:
        return len(self.start_char)

    @cached_property
    def words(self) -> list[str]:
        bounds = zip(self.start_char.tolist(), self.end_char.tolist(), strict=True)
        return [self.string[start:end] for start, end in bounds]

    @cached_property
    def space_after(self) -> np.ndarray:
        return self.end_char < np.append(self.start_char[1:], np.inf)

    @cached_property
    def sentence_bounds(self) -> list[int]:
        return [*np.flatnonzero(self.starts_sentence).tolist(), len(self)]

    def sentences(self) -> list[Sentence]:
        spaces = self.space_after.tolist()
        return [Sentence(self.words[a:b], spaces[a:b]) for a, b in pairwise(self.sentence_bounds)]

    def stretch(self, first: int, end: int) -> str:
        """Some words as they are written, on one line."""
        return " ".join(self.string[self.start_char[first] : self.end_char[end - 1]].split())

    def with_whole_compounds(self) -> Self:
        """With "real-time" or "TCP/IP" as one word, which has the tag of its last part."""
        words, continues = self.words, np.zeros(len(self) + 1, dtype=bool)
        for place in np.flatnonzero(~self.space_after[:-2] & ~self.space_after[1:-1]).tolist():
            before, mark, after = words[place : place + 3]
            if mark in JOINERS and before[-1].isalnum() and after[0].isalnum():
                continues[place + 1 : place + 3] = True
        first, last = np.flatnonzero(~continues[:-1]), np.flatnonzero(~continues[1:])
        return replace(
            self,
            start_char=self.start_char[first],
            end_char=self.end_char[last],
            starts_sentence=self.starts_sentence[first],
            is_stop=self.is_stop[first] & (first == last),
            tags=None if self.tags is None else self.tags[last],
        )
