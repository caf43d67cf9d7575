"""Concordance lines: a listed row's occurrences, or the matches of any other phrase."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import check_range

_COLUMNS = {"document": object, "left": object, "match": object, "right": object, "repeat": bool}


Finder = Callable[[Shard], tuple[np.ndarray, np.ndarray]]
"""From a shard to the starts and ends of some matches in it."""


def concordance(corpus: StoredCorpus, find: Finder, width: int) -> Iterator[pd.DataFrame]:
    """The lines of some matches, a shard at a time. There is at least one table."""
    check_range("width", width, 0)
    yield pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    for shard in corpus:
        start, end = find(shard)
        if len(start):
            yield _lines(shard, corpus.catalogue(shard.number)["id"], start, end, width)


def context_bounds(
    shard: Shard, start: np.ndarray, end: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each span widened by the whole tokens of its document that lie within `width` characters."""
    offsets, document = _text_offsets(shard), shard.document[start]
    left = np.searchsorted(offsets, offsets[start] - width)
    right = np.searchsorted(offsets, offsets[end] + width, side="right") - 1
    return (
        np.maximum(left, np.searchsorted(shard.document, document)),
        np.minimum(right, np.searchsorted(shard.document, document, side="right")),
    )


def _text_offsets(shard: Shard) -> np.ndarray:
    """The characters before each token, and then those of the whole shard."""
    sizes = np.fromiter(map(len, shard.forms), dtype=np.int64, count=len(shard.forms))
    return running_total(sizes[shard.form] + shard.space_after)


def _lines(
    shard: Shard, ids: pd.Series, start: np.ndarray, end: np.ndarray, width: int
) -> pd.DataFrame:
    left, right = context_bounds(shard, start, end, width)
    return pd.DataFrame(
        {
            "document": ids[shard.document[start]].to_numpy(),
            "left": shard.texts(left, start),
            "match": shard.texts(start, end),
            "right": shard.texts(end, right),
            "repeat": shard.is_repeat[start],
        }
    )
