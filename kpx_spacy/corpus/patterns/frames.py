"""Counting frames: two fixed parts with a slot between them, pooled over all fillers.

First the anchors, the two words that touch the slot, are counted and given the slot width at which
they attract each other most. Then the parts grow outwards from the anchors that remain.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.types import Occurrences, Types

MAX_PART_WORDS = 3
_SLOT_WIDTHS = (1, 2, 4, 8)


class Frames(Types):
    """The frames that occur `min_count` times, made of the n-gram types `parts`.

    `table` has the types `left` and `right`, their lengths `n_left` and `n_right`, `slot_width`
    (the most tokens in the slot), `frequency` and `distinct`. An occurrence reaches from the first
    fixed word to the last.
    """

    def __init__(self, ngrams: Ngrams, parts: np.ndarray, scratch: Path, min_count: int) -> None:
        super().__init__(ngrams.corpus, scratch)
        self.ngrams, self._parts = ngrams, parts
        anchors = self._anchors(min_count)
        frames = query(
            f"""select pair, min(slot_width) as slot_width, count(*) as frequency,
                       count_if(is_new)::bigint as "distinct"
                from rows group by pair having "distinct" >= {min_count} order by pair""",
            (columns for _, columns in self._grown(anchors)),
            scratch,
        )
        pairs = pd.Index(frames.pop("pair"))
        for shard, columns in self._grown(anchors):
            ids = pairs.get_indexer(columns["pair"])
            self.record(Occurrences(shard, ids, columns["start"], columns["end"])[ids >= 0])
        left, right = np.divmod(pairs.to_numpy(), len(ngrams))
        lengths = ngrams.table["n_tokens"].to_numpy()
        self.table = frames.assign(
            left=left, right=right, n_left=lengths[left], n_right=lengths[right]
        )

    def slots(self, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """Where each occurrence's filler starts and ends."""
        n_left, n_right = (
            self.table[name].to_numpy()[found.type] for name in ("n_left", "n_right")
        )
        return found.start + n_left, found.end - n_right

    def _part_types(self) -> Iterator[tuple[Shard, np.ndarray]]:
        """For each shard, the part of each length that starts at each token, or -1."""
        for found in self.ngrams.occurrences(self._parts, with_repeats=True):
            types = np.full((MAX_PART_WORDS + 1, len(found.shard)), -1)
            types[found.end - found.start, found.start] = found.type
            yield found.shard, types

    def _anchors(self, min_count: int) -> pd.Series:
        """The slot width of each pair of words that meet more often than by chance."""

        def rows() -> Iterator[Columns]:
            for shard, types in self._part_types():
                for left, right in _anchor_places(shard, types[1]):
                    is_new = ~shard.is_repeat[left]
                    pair = types[1, left] * len(self.ngrams) + types[1, right]
                    yield {
                        "pair": pair[is_new],
                        "width": (right - left - 1)[is_new].astype(np.int8),
                    }

        within = ", ".join(f"count_if(width <= {width})::double" for width in _SLOT_WIDTHS)
        counts = query(
            f"select pair, {within} from rows group by pair having count(*) >= {min_count}",
            rows(),
            self.scratch,
        ).set_index("pair")
        distinct = self.ngrams.table["distinct"].to_numpy()
        left, right = np.divmod(counts.index.to_numpy(), len(self.ngrams))
        by_chance = distinct[left] * distinct[right] / self.corpus.n_distinct_words
        seen, expected = counts.to_numpy(), np.outer(by_chance, _SLOT_WIDTHS)
        # The Poisson log-likelihood ratio, where the pair is frequent and above chance.
        surprise = np.where(
            (seen >= min_count) & (seen > 1.5 * expected),
            seen * np.log(np.maximum(seen, 1) / expected) - seen + expected,
            0,
        )
        widths = pd.Series(np.take(_SLOT_WIDTHS, surprise.argmax(axis=1)), counts.index)
        return widths[surprise.max(axis=1) > 0]

    def _grown(self, anchors: pd.Series) -> Iterator[tuple[Shard, Columns]]:
        """Every frame, of parts of any length, around each occurrence of the anchors."""
        widths = np.append(anchors.to_numpy(), 0)  # an index of -1 gets no room
        for shard, types in self._part_types():
            left, right = np.concatenate(list(_anchor_places(shard, types[1])), axis=1)
            width = widths[
                anchors.index.get_indexer(types[1, left] * len(self.ngrams) + types[1, right])
            ]
            fits = right - left - 1 <= width
            left, right, width = left[fits], right[fits], width[fits]
            for n_left, n_right in product(range(1, MAX_PART_WORDS + 1), repeat=2):
                start = left + 1 - n_left
                first, second = types[n_left, np.maximum(start, 0)], types[n_right, right]
                exists = (start >= 0) & (first >= 0) & (second >= 0)
                columns = {
                    "pair": first * len(self.ngrams) + second,
                    "slot_width": width,
                    "is_new": ~shard.is_repeat[left],
                    "start": start,
                    "end": right + n_right,
                }
                yield shard, {name: values[exists] for name, values in columns.items()}


def _anchor_places(shard: Shard, word: np.ndarray) -> Iterator[np.ndarray]:
    """For each slot width, the pairs of positions (as two rows) that can be anchors.

    A filler is whole words, holds no punctuation but commas, and holds neither anchor.
    """
    ends_slot = shard.is_break & ~shard.where_form(",".__eq__)
    keys = shard.keys(by_lemma=False)
    left = np.flatnonzero(word >= 0)
    left = left[~np.roll(shard.continues_word, -1)[left]]
    for width in range(1, max(_SLOT_WIDTHS) + 1):
        left = left[left + width + 1 < len(shard)]
        right = left + width + 1
        goes_on = (
            (shard.sentence[left] == shard.sentence[right])
            & ~ends_slot[right - 1]
            & (keys[right - 1] != keys[left])
        )
        left, right = left[goes_on], right[goes_on]
        is_anchor = (word[right] >= 0) & ~shard.continues_word[right]
        is_anchor &= any_between(~shard.is_punct, left + 1, right)
        for inside in range(1, width + 1):
            is_anchor &= keys[left + inside] != keys[right]
        yield np.stack([left[is_anchor], right[is_anchor]])
