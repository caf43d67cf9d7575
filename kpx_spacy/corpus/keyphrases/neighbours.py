"""In how many different surroundings a phrase occurs.

A footer, or a fragment of a longer phrase, has the same surroundings however often it occurs.
"""

from functools import partial

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.hashing import hash_spans, hash_strings
from kpx_spacy.corpus.types import Occurrences, Types
from kpx_spacy.writing_systems import has_letter


def count_neighbours(types: Types, ids: np.ndarray, width: int) -> np.ndarray:
    """The different runs of `width` words beside each of `ids`, on its less varied side.

    Runs pass over stop words, punctuation and the ends of sentences, but stay in their document.
    Numbers are all alike, so page numbers add nothing.
    """
    sides = (types.tally(partial(_run, width=side), ids) for side in (-width, width))
    return np.minimum(*(side.set_index("type")["variety"][ids].to_numpy() for side in sides))


def _run(found: Occurrences, width: int) -> np.ndarray:
    """A key for the words after each occurrence, or before it if `width` is negative."""
    shard = found.shard
    is_counted = ~shard.is_stop & ~shard.is_punct
    keys = hash_strings([form.lower() if has_letter(form) else "0" for form in shard.forms])
    words, n_before = keys[shard.form[is_counted]], running_total(is_counted)
    document = shard.document[found.start]
    if width < 0:
        first, end = n_before[np.searchsorted(shard.document, document)], n_before[found.start]
        return hash_spans(words, np.maximum(end + width, first), end)
    start, last = n_before[found.end], n_before[np.searchsorted(shard.document, document + 1)]
    return hash_spans(words, start, np.minimum(start + width, last))
