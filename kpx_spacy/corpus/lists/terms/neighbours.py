"""In how many different surroundings a phrase occurs.

A footer, or a fragment of a longer phrase, has the same surroundings however often it occurs.
"""

from functools import partial

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.compute.sorting import Groups
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.tokens.hashing import hash_short_spans
from kpx_spacy.corpus.tokens.repeats.keys import token_keys


def count_neighbours(types: Types, ids: np.ndarray, width: int) -> np.ndarray:
    """The different runs of `width` words beside each of `ids`, on its less varied side.

    Runs pass over stop words, punctuation and the ends of sentences, but stay in their document.
    Numbers are all alike, so page numbers add nothing.
    """
    return np.minimum(*(types.variety(partial(_run, width=side), ids) for side in (-width, width)))


def _run(found: Occurrences, width: int) -> np.ndarray:
    """A key for the words after each occurrence, or before it if `width` is negative."""
    shard = found.shard
    is_counted = ~shard.is_stop & ~shard.is_punct
    words, n_before = token_keys(shard, ignore_numbers=True)[is_counted], running_total(is_counted)
    documents = Groups(shard.document)
    if width < 0:
        first, end = documents.spread(n_before[documents.first])[found.start], n_before[found.start]
        return hash_short_spans(words, np.maximum(end + width, first), end)
    last = documents.spread(n_before[documents.first + documents.sizes])[found.start]
    start = n_before[found.end]
    return hash_short_spans(words, start, np.minimum(start + width, last))
