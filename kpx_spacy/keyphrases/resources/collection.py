"""Other texts, as passages of numbered words that can be compared with a document."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse
from spacy.language import Language

from kpx_spacy.arrays import running_total
from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.candidates import NO_WORD, Candidates
from kpx_spacy.keyphrases.encoder import cut_into_passages
from kpx_spacy.keyphrases.resources.corpus_words import corpus_words
from kpx_spacy.keyphrases.resources.resource import Resource
from kpx_spacy.text.variants import common_form
from kpx_spacy.text.words import Words

# An abstract or a news item stays whole.
PASSAGE_WORDS = 500
# A text that stands alone is cut more finely, or an abstract would have nothing to compare.
_OWN_PASSAGES, _LEAST_PASSAGE_WORDS = 8, 40


@dataclass(eq=False)
class Collection(Resource):
    """Nothing in it is tagged: every word counts that has a letter and is no stop word."""

    setting: ClassVar[str] = "collection"
    is_required: ClassVar[bool] = False

    keys: list[str]  # the words' common forms
    words: np.ndarray  # into `keys`, or NO_WORD
    bounds: np.ndarray  # of the passages, in `words`

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @classmethod
    def read(cls, path: Path, nlp: Language) -> Self:
        collection = cls.of(corpus_words(path, nlp))
        if not collection.keys:
            raise KpxError(f"The collection {path} holds only stop words, figures and marks.")
        return collection

    @classmethod
    def of(cls, batches: Iterable[Words], passage_words: int | None = PASSAGE_WORDS) -> Self:
        """Without `passage_words`, each document that has a word is one passage."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        words, lengths = [np.empty(0, dtype=np.int32)], []
        for batch in filter(len, batches):
            text = batch.with_whole_compounds()
            forms = np.unique(text.form[_counts_as_word(text)])
            keys = map(common_form(text.lang), text.forms[forms])
            by_form = np.full(len(text.forms), NO_WORD, dtype=np.int32)
            by_form[forms] = [numbers[key] for key in keys]
            words.append(by_form[text.form])
            lengths += _passage_lengths(text, passage_words or len(text))
        return cls(list(numbers), np.concatenate(words), running_total(lengths))

    @classmethod
    def of_own_passages(cls, document: Candidates) -> Self:
        size = np.clip(len(document.text) // _OWN_PASSAGES, _LEAST_PASSAGE_WORDS, PASSAGE_WORDS)
        return cls.of([Words.concatenated([document.text])], int(size))

    def passage(self, number: int) -> np.ndarray:
        return self.words[self.bounds[number] : self.bounds[number + 1]]

    def counts(self) -> sparse.csr_array:
        """How often each passage holds each word."""
        is_word = self.words != NO_WORD
        starts = running_total(is_word)[self.bounds]
        ones = np.ones(starts[-1], dtype=np.float32)
        counts = sparse.csr_array((ones, self.words[is_word], starts), (len(self), len(self.keys)))
        counts.sum_duplicates()
        return counts

    def numbers(self, document: Candidates) -> np.ndarray:
        """For each of its word types, the index in `keys`, or a number beyond them."""
        keys = enumerate(document.type_keys, len(self.keys))
        return np.array([self._numbers.get(key, beyond) for beyond, key in keys])

    def cosines(self, document: Candidates) -> np.ndarray:
        """Between the document and each passage, by tf-idf."""
        is_word = _counts_as_word(document.text)
        numbers, counts = np.unique_counts(self.numbers(document)[document.word_types[is_word]])
        idf, vectors = self._index
        weights = counts * idf[np.minimum(numbers, len(self.keys))]
        known = numbers < len(self.keys)
        return vectors[:, numbers[known]] @ (weights[known] / np.linalg.norm(weights))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def _index(self) -> tuple[np.ndarray, sparse.csc_array]:
        """Each word's idf and then that of an unknown one, and the passages' unit vectors."""
        vectors = self.counts()
        n_holding = np.bincount(vectors.indices, minlength=len(self.keys) + 1)
        idf = 1 + np.log((1 + len(self)) / (1 + n_holding), dtype=np.float32)
        vectors.data *= idf[vectors.indices]
        vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
        return idf, vectors.tocsc()


def _counts_as_word(text: Words) -> np.ndarray:
    return text.has_letter & ~text.is_stop


def _passage_lengths(text: Words, size: int) -> list[int]:
    """No passage reaches into the next document."""
    bounds, lengths = text.sentence_bounds, []
    firsts = np.unique(text.document[bounds[:-1]], return_index=True)[1]
    for first, end in pairwise([*firsts, len(bounds) - 1]):
        cuts = cut_into_passages(bounds[first + 1 : end + 1] - bounds[first], size)
        lengths += np.diff(cuts).tolist()
    return lengths
