"""Keys by which two stretches of text are the same wording, whatever their letter case."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from kpx_spacy.corpus.hashing import hash_strings, mix
from kpx_spacy.corpus.shard import Shard

Shards = Iterable[Shard]
"""A corpus that can be gone through more than once."""


def token_keys(shard: Shard) -> np.ndarray:
    folded = [unicodedata.normalize("NFC", form).lower() for form in shard.forms]
    return hash_strings(folded)[shard.form]


def opening_keys(shard: Shard) -> np.ndarray:
    """For each token, the key of its sentence up to and including it."""
    starts = shard.sentence_bounds[shard.sentence]
    placed = mix(token_keys(shard), np.arange(len(shard)) - starts)
    sums = np.cumsum(placed)
    return sums - (sums - placed)[starts]
