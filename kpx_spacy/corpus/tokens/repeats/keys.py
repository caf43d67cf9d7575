"""Keys by which two stretches of text are the same wording, whatever their letter case."""

from collections.abc import Iterable

import numpy as np

from kpx_spacy.corpus.tokens.hashing import hash_strings, mix
from kpx_spacy.corpus.tokens.memo import remembered
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.text.spelling import folded

Shards = Iterable[Shard]
"""A corpus that can be gone through more than once."""


def token_keys(shard: Shard) -> np.ndarray:
    return _folded_keys(shard).take(shard.form)


@remembered
def _folded_keys(shard: Shard) -> np.ndarray:
    return hash_strings(list(map(folded, shard.forms)))


def opening_keys(shard: Shard) -> np.ndarray:
    """For each token, the key of its sentence up to and including it."""
    starts = shard.sentence_bounds[shard.sentence]
    placed = mix(token_keys(shard), np.arange(len(shard)) - starts)
    sums = np.cumsum(placed)
    return sums - (sums - placed)[starts]
