"""The columns of a token table as arrays, each made when it is first asked for."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.arrays import concatenated_ranges, running_total
from kpx_spacy.corpus.tokens.memo import Memo, remembered
from kpx_spacy.corpus.tokens.strings import as_arrays, coded, from_arrays, is_one_of
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.text.spelling import has_letter, lowered

TokenSource: TypeAlias = pa.Table | Callable[[list[str] | None], pa.Table]
"""A table, or a function that reads some or all of its columns."""


class Tokens:
    """Whole sentences, without whitespace tokens. Positions count from the first of them.

    `cached_property` would not do here: in Python 3.11 it makes all threads take turns.
    """

    def __init__(self, tokens: TokenSource, first_document: int, memo: Memo) -> None:
        self._tokens, self._first_document, self.memo = tokens, first_document, memo
        self._forms: np.ndarray | None = None
        self._sentence: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.starts_sentence)

    @property
    def tokens(self) -> pa.Table:
        return self._tokens(None) if callable(self._tokens) else self._tokens

    def _column(self, name: str) -> pa.ChunkedArray:
        return (self._tokens([name]) if callable(self._tokens) else self._tokens)[name]

    @property
    @remembered
    def space_after(self) -> np.ndarray:
        return self._column("space_after").to_numpy()

    @property
    @remembered
    def is_punct(self) -> np.ndarray:
        return self._column("is_punct").to_numpy()

    @property
    @remembered
    def starts_sentence(self) -> np.ndarray:
        return self._column("starts_sentence").to_numpy()

    @property
    @remembered
    def document(self) -> np.ndarray:
        return self._column("document").to_numpy() + self._first_document

    @property
    @remembered
    def sentence_bounds(self) -> np.ndarray:
        return np.append(np.flatnonzero(self.starts_sentence), len(self))

    @property
    def sentence(self) -> np.ndarray:
        if self._sentence is None:
            lengths = np.diff(self.sentence_bounds)
            self._sentence = np.repeat(np.arange(len(lengths)), lengths)
        return self._sentence

    @property
    @remembered
    def form(self) -> np.ndarray:
        """Each token's index in `forms`."""
        return coded(self._column("text"))[1]

    @property
    def forms(self) -> np.ndarray:
        """The spellings that occur."""
        if self._forms is None:
            self._forms = self.form_column.to_numpy(zero_copy_only=False)
        return self._forms

    @property
    def form_column(self) -> pa.Array:
        written = self._written
        return written[: len(written) // 2]

    @property
    @remembered
    def has_letter(self) -> np.ndarray:
        return self.where_form(has_letter)

    @property
    @remembered
    def has_capital(self) -> np.ndarray:
        return self.where_form(lambda form: form != form.lower())

    @property
    @remembered
    def is_all_capitals(self) -> np.ndarray:
        return self.where_form(lambda form: len(form) > 1 and form.isupper())

    def where_form(self, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each token's spelling passes a test, which runs once for each spelling."""
        return np.fromiter(map(test, self.forms), dtype=bool).take(self.form)

    def where_lower(self, test: Callable[[str], bool]) -> np.ndarray:
        """The same for its spelling normalised and in lower case."""
        return self.where_form(lambda form: test(lowered(form)))

    def is_one_of(self, forms: Iterable[str]) -> np.ndarray:
        return is_one_of(self.form_column, self.form, forms)

    def where_annotation(self, name: str, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each token's `lemma`, `pos` or `entity` passes a test."""
        values, codes = coded(self._column(name))
        return np.fromiter(map(test, values.to_pylist()), dtype=bool).take(codes)

    def texts(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """Each span as it is written."""
        return self.text_column(starts, ends).to_pylist()

    def text_column(self, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
        return self.spelt(self._written, self.form, starts, ends)

    def spelt(
        self, words: pa.Array, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> pa.Array:
        """Each span in `words` (from `with_spaced`), in which token n is `codes[n]`."""
        positions, owners = concatenated_ranges(starts, ends)
        has_space = self.space_after[positions] & (positions + 1 < ends[owners])
        offsets, letters = as_arrays(words.take(codes[positions] + len(words) // 2 * has_space))
        return from_arrays(offsets[running_total(ends - starts)], letters)

    def sentences(self, numbers: np.ndarray) -> list[Sentence]:
        forms, form, spaces, bounds = self.forms, self.form, self.space_after, self.sentence_bounds
        parts = map(slice, bounds[numbers], bounds[numbers + 1])
        return [Sentence(forms[form[part]].tolist(), spaces[part].tolist()) for part in parts]

    @property
    def _written(self) -> pa.Array:
        return self.memo.strings("forms", lambda: with_spaced(coded(self._column("text"))[0]))


def with_spaced(words: pa.Array) -> pa.Array:
    """Some words, and then each again with a space after it."""
    words = words.cast(pa.string())
    return pa.concat_arrays([words, pc.binary_join_element_wise(words, "", " ")])
