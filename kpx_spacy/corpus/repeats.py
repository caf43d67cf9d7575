"""Finding the sentences of a corpus that repeat earlier ones."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from kpx_spacy.corpus.hashing import hash_spans, hash_strings
from kpx_spacy.corpus.shard import Shard


def find_repeats(shards: Iterable[Shard]) -> list[np.ndarray]:
    """For each shard, whether each of its sentences came before, in any letter case."""
    keys = []
    for shard in shards:
        words = hash_strings([unicodedata.normalize("NFC", form).lower() for form in shard.forms])
        bounds = shard.sentence_bounds
        keys.append(hash_spans(words[shard.form], bounds[:-1], bounds[1:]))
    is_repeat = np.ones(sum(map(len, keys)), dtype=bool)
    is_repeat[np.unique(np.concatenate(keys), return_index=True)[1]] = False
    return np.split(is_repeat, np.cumsum([len(part) for part in keys])[:-1])
