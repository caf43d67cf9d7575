"""Keys by which two stretches of text are the same wording, whatever their letter case."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from kpx_spacy.corpus.shards.hashing import hash_strings, mix
from kpx_spacy.corpus.shards.memo import remembered
from kpx_spacy.corpus.shards.shard import Shard

Shards = Iterable[Shard]
"""A corpus that can be gone through more than once."""


def token_keys(shard: Shard) -> np.ndarray:
    return _folded_keys(shard).take(shard.form)


@remembered
def _folded_keys(shard: Shard) -> np.ndarray:
    folded = pc.utf8_lower(pc.utf8_normalize(shard.form_column, "NFD"))
    return hash_strings(folded.to_numpy(zero_copy_only=False))


def opening_keys(shard: Shard) -> np.ndarray:
    """For each token, the key of its sentence up to and including it."""
    starts = shard.sentence_bounds[shard.sentence]
    placed = mix(token_keys(shard), np.arange(len(shard)) - starts)
    sums = np.cumsum(placed)
    return sums - (sums - placed)[starts]
