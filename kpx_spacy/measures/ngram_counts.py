"""Tables of n-gram counts, with vectorised look-up. An n-gram is a row of word ids."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from kpx_spacy.measures.keyness import Floats

Ids = NDArray[np.integer]

_ID_TYPE = np.dtype(">u4")  # Big-endian, so that bytes sort as the ids do.


class NgramTable:
    """The n-grams of one length, sorted, with their counts. Equal rows add up."""

    def __init__(self, ngrams: ArrayLike, counts: NDArray | None = None) -> None:
        rows = np.asarray(ngrams)
        self._keys, first, inverse = np.unique(_keys(rows), return_index=True, return_inverse=True)
        self.ngrams: Ids = rows[first]
        self.counts: Floats = np.bincount(inverse, counts).astype(np.float64)

    def look_up(self, ngrams: Ids, values: NDArray, missing: float) -> NDArray:
        """For each n-gram its entry in `values`, which is parallel to the table, or `missing`."""
        if not len(self._keys):
            return np.full(len(ngrams), missing)
        keys = _keys(ngrams)
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[rows] == keys, values[rows], missing)


class NgramCounts:
    """The tables of a corpus for n-grams of 1, 2, ... words.

    `n_words` is the size of the corpus, by default the sum of the single words' counts.
    """

    def __init__(self, tables: Sequence[NgramTable], *, n_words: float | None = None) -> None:
        self.tables = list(tables)
        self.n_words = float(self.tables[0].counts.sum()) if n_words is None else n_words

    @classmethod
    def from_word_ids(cls, word_ids: ArrayLike, max_words: int) -> Self:
        """Count a running text. No n-gram crosses a negative id: a stop word or a sentence end."""
        padded = np.concatenate([np.asarray(word_ids, dtype=np.int32), np.full(max_words, -1)])
        windows = (sliding_window_view(padded, n) for n in range(1, max_words + 1))
        return cls([NgramTable(rows[(rows >= 0).all(axis=1)]) for rows in windows])

    def count(self, ngrams: Ids) -> Floats:
        """The frequency of each row. The empty n-gram occurs before every word."""
        length = ngrams.shape[1]
        if length == 0:
            return np.full(len(ngrams), self.n_words)
        table = self.tables[length - 1]
        return table.look_up(ngrams, table.counts, 0.0)


def _keys(ngrams: Ids) -> NDArray[np.bytes_]:
    rows = np.ascontiguousarray(ngrams, dtype=_ID_TYPE)
    return rows.view(f"S{rows.shape[1] * _ID_TYPE.itemsize}").ravel()
