"""Keys by which two stretches of text are the same wording, whatever their letter case."""

import re
from collections.abc import Iterable

import numpy as np

from kpx_spacy.corpus.tokens.hashing import hash_strings, mix
from kpx_spacy.corpus.tokens.shard import Shard

Shards = Iterable[Shard]
"""A corpus that can be gone through more than once."""


_NUMBER = re.compile(r"\d[\d.,:/-]*")


def token_keys(shard: Shard, *, ignore_numbers: bool = False) -> np.ndarray:
    def compute() -> np.ndarray:
        forms = shard.folded_forms
        return hash_strings([_NUMBER.sub("0", form) for form in forms] if ignore_numbers else forms)

    return shard.remember(f"folded_keys-{ignore_numbers}", compute).take(shard.form)


def opening_keys(shard: Shard, *, ignore_numbers: bool = False) -> np.ndarray:
    """For each token, the key of its sentence up to and including it."""
    starts = shard.sentence_bounds[shard.sentence]
    placed = mix(token_keys(shard, ignore_numbers=ignore_numbers), np.arange(len(shard)) - starts)
    sums = np.cumsum(placed)
    return sums - (sums - placed)[starts]
