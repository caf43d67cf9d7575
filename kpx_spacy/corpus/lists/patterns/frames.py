"""Counting frames: two fixed parts with a slot between them, pooled over all fillers.

The parts grow outwards from each occurrence of two anchors.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from kpx_spacy.arrays import find_sorted
from kpx_spacy.compute.budget import for_each
from kpx_spacy.compute.sorting import Columns, by_key, joined, sort_order
from kpx_spacy.corpus.counting.frequent import count_keys, frequent_keys
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.lists.patterns.anchors import Anchors
from kpx_spacy.corpus.tokens.shard import Shard

MAX_PART_WORDS = 3


class Frames(Types):
    """The frames that occur `min_count` times, made of the n-gram types `parts`.

    Only the types `words` may touch a slot.

    `table` has the types `left` and `right`, their lengths `n_left` and `n_right`, `slot_width`
    (the most tokens in the slot), `frequency` and `distinct`, and is sorted by its `key`. An
    occurrence reaches from the first fixed word to the last.
    """

    def __init__(
        self, ngrams: Ngrams, words: np.ndarray, parts: np.ndarray, min_count: int
    ) -> None:
        super().__init__(ngrams.corpus)
        self.ngrams, self._parts = ngrams, parts
        self._find_parts = ngrams.finder(np.union1d(words, parts), with_repeats=True)
        self._words = words
        lengths = ngrams.table["n_tokens"].to_numpy()
        self._anchors = Anchors(
            ngrams, lambda s: self._part_types(self._find_parts(s))[0], min_count, self.scratch
        )
        frames = frequent_keys(
            self._grow, self.corpus, min_count, self.scratch, n_known=len(ngrams)
        )
        for_each(lambda shard: self._record_frequent(shard, frames["key"]), self.corpus)
        left, right = np.divmod(frames["key"], len(ngrams))
        inner_left = left
        for _ in range(MAX_PART_WORDS - 1):
            suffix = ngrams.table["suffix"].to_numpy()[inner_left]
            inner_left = np.where(suffix >= 0, suffix, inner_left)
        frames["slot_width"] = self._anchors.slot_width(inner_left, ngrams.stretch(right, 0, 1))
        frames |= {"left": left.astype(np.int32), "right": right.astype(np.int32)}
        frames |= {"n_left": lengths[left], "n_right": lengths[right]}
        self.table = pd.DataFrame(frames, copy=False)

    def key(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left.astype(np.int64) * len(self.ngrams) + right

    def slots(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """Where each occurrence's filler starts and ends."""
        n_left, n_right = (
            self.table[name].to_numpy()[found.type] for name in ("n_left", "n_right")
        )
        return found.start + n_left, found.end - n_right

    def finder_elsewhere(self) -> Callable[[Shard], Occurrences]:
        find_ngrams, keys = self.ngrams.finder_elsewhere(), self.table["key"].to_numpy()

        def find(shard: Shard) -> Occurrences:
            rows = self._around_anchors(find_ngrams(shard))
            ids = find_sorted(keys, rows["key"])
            return Occurrences(shard, rows["start"], rows["end"], type=ids)[ids >= 0]

        return find

    def _part_types(self, found: Occurrences) -> np.ndarray:
        """The part of each length that starts at each token, or -1. Row 0 has the `words`."""
        types = np.full((MAX_PART_WORDS + 1, len(found.shard)), -1, dtype=np.int32)
        words, parts = np.isin(found.type, self._words), np.isin(found.type, self._parts)
        types[0, found.start[words]] = found.type[words]
        types[found.length[parts], found.start[parts]] = found.type[parts]
        return types

    def _grow(self, shard: Shard) -> Columns:
        rows = self._around_anchors(self._find_parts(shard))
        self._put_aside(shard, rows["key"], rows["start"], rows["end"])
        return count_keys(rows["key"], rows["is_repeat"])

    def _around_anchors(self, found: Occurrences) -> Columns:
        """Every frame, of these parts of any length, around each occurrence of the anchors."""
        shard, types, parts = found.shard, self._part_types(found), []
        left, right = self._anchors.find(shard, types[0])
        in_order = sort_order(left * len(shard) + right)
        left, right = left[in_order], right[in_order]
        lengths = range(1, MAX_PART_WORDS + 1)
        firsts = {
            n: np.where(left + 1 >= n, types[n].take(left + 1 - n, mode="clip"), -1)
            for n in lengths
        }
        seconds = {n: types[n][right] for n in lengths}
        for n_left, n_right in product(lengths, repeat=2):
            exists = np.flatnonzero((firsts[n_left] >= 0) & (seconds[n_right] >= 0))
            parts.append(
                {
                    "key": self.key(firsts[n_left][exists], seconds[n_right][exists]),
                    "start": (left[exists] + 1 - n_left).astype(np.int32),
                    "end": (right[exists] + n_right).astype(np.int32),
                    "is_repeat": shard.is_repeat[left[exists]],
                }
            )
        return by_key(joined(parts))

    def _record_frequent(self, shard: Shard, keys: np.ndarray) -> None:
        own, start, end = self._take_back(shard)
        ids = find_sorted(keys, own)
        self.record(Occurrences(shard, start, end, type=ids)[ids >= 0])
