"""64-bit keys for words and stretches of words, equal in every process and corpus.

Among a hundred million different phrases, the chance that any two share a key is 1 in 3,700.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from kpx_spacy.arrays import concatenated_ranges, running_total

_GOLDEN = 0x9E3779B97F4A7C15


def hash_strings(strings: Sequence[str] | np.ndarray) -> np.ndarray:
    return pd.util.hash_array(np.asarray(strings, dtype=object), categorize=False)


def mix(keys: np.ndarray, salt: np.ndarray | int) -> np.ndarray:
    """One well-spread key from two (the finaliser of SplitMix64)."""
    step = np.atleast_1d(salt).astype(np.uint64) + np.uint64(1)
    mixed = keys.astype(np.uint64, copy=False) + step * np.uint64(_GOLDEN)
    for bits, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(bits)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def hash_spans(words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The key of each `words[start:end]`: the sum of its words, each mixed with its place."""
    positions, owners = concatenated_ranges(starts, ends)
    sums = np.cumsum(mix(words[positions], positions - starts[owners]))
    return np.diff(np.concatenate([[np.uint64(0)], sums])[running_total(ends - starts)])


def hash_short_spans(words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Other keys than those of `hash_spans`, and quicker for many spans that overlap.

    This is a polynomial hash, which is sound for spans of up to some hundred words.
    """
    powers, inverses = _powers(1 << len(words).bit_length())
    sums = np.zeros(len(words) + 1, dtype=np.uint64)
    np.cumsum(words * powers[: len(words)], out=sums[1:])
    return (sums[ends] - sums[starts]) * inverses[starts]


@lru_cache(maxsize=3)
def _powers(n: int) -> list[np.ndarray]:
    bases = _GOLDEN, pow(_GOLDEN, -1, 2**64)
    return [np.cumprod(np.full(n, base, dtype=np.uint64)) for base in bases]
