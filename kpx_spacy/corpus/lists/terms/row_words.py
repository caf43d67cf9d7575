"""From the rows of a list to their content words, and back."""

import numpy as np

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.text.function_words import is_stop_word


class RowWords:
    """The rows are the types `ids`. `words` are the types of all the corpus's content words."""

    def __init__(self, ngrams: Ngrams, ids: np.ndarray) -> None:
        lengths = ngrams.table["n_tokens"].to_numpy()
        words = np.flatnonzero(lengths == 1)
        self.words, self._n_rows = words[ngrams.mean(_is_lexical, words) > 0.5], len(ids)
        places = np.full(len(ngrams), -1, dtype=np.int32)
        places[self.words] = np.arange(len(self.words))
        # For each place in a row: the rows that have a content word there, and which.
        self._columns: list[tuple[np.ndarray, np.ndarray]] = []
        for offset in range(lengths[ids].max(initial=0)):
            rows = np.flatnonzero(lengths[ids] > offset).astype(np.int32)
            own = places[ngrams.stretch(ids[rows], offset, 1)]
            self._columns.append((rows[own >= 0], own[own >= 0]))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of `words` to one for each row; 0 for a row that has none."""
        sums, counts = np.zeros((2, self._n_rows))
        for rows, words in self._columns:
            sums[rows] += values[words]
            counts[rows] += 1
        return sums / np.maximum(counts, 1)

    def least(self, values: np.ndarray) -> np.ndarray:
        least = np.full(self._n_rows, np.nan)
        for rows, words in self._columns:
            least[rows] = np.fmin(least[rows], values[words])
        return np.nan_to_num(least)

    def word_sums(self, values: np.ndarray) -> np.ndarray:
        """For each of `words`, the sum of the values of the rows that hold it."""
        sums = np.zeros(len(self.words))
        for rows, words in self._columns:
            sums += np.bincount(words, values[rows], len(sums))
        return sums


def _is_lexical(found: Occurrences) -> np.ndarray:
    return (found.shard.has_letter & ~is_stop_word(found.shard))[found.start]
