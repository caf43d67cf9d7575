"""Shingles: the runs of five words by which documents are compared."""

from typing import BinaryIO

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.compute.sorting import Groups
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.corpus.tokens.repeats.keys import token_keys
from kpx_spacy.corpus.tokens.shard import Shard

SHINGLE_WORDS = 5
NO_SHINGLE = 0


def shingles(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    """For each word, its document, and the key of the shingle that it starts or `NO_SHINGLE`."""
    places = np.flatnonzero(~shard.is_punct)
    words, document = token_keys(shard)[places], shard.document[places]
    n_starts = max(len(words) - SHINGLE_WORDS + 1, 0)
    keys = np.full(len(words), NO_SHINGLE, dtype=np.uint64)
    keys[:n_starts] = sum(mix(words[n : n + n_starts], n) for n in range(SHINGLE_WORDS))
    keys[:n_starts][document[:n_starts] != document[SHINGLE_WORDS - 1 :]] = NO_SHINGLE
    return document, keys


class ShingleFile:
    """The key at each word of a corpus, on disk. `words` is the length of each document."""

    def __init__(self, file: BinaryIO, words: np.ndarray) -> None:
        self.first_word, self._file = running_total(words), file

    def append(self, keys: np.ndarray) -> None:
        self._file.write(keys.data)

    def in_order(self, document: int) -> np.ndarray:
        first, end = self.first_word[document : document + 2].tolist()
        self._file.seek(8 * first)
        return np.frombuffer(self._file.read(8 * (end - first)), np.uint64)

    def distinct(self, document: int) -> np.ndarray:
        """Sorted."""
        keys = np.sort(self.in_order(document))
        keys = keys[Groups(keys).first]
        return keys[keys != NO_SHINGLE]
