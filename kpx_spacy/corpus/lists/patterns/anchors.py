"""Anchors: the two words that touch a frame's slot, and the width at which they attract most."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from kpx_spacy.arrays import find_sorted
from kpx_spacy.compute.sorting import Columns, Groups, by_key, grouped, joined, taken
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.tokens.shard import Shard

_SLOT_WIDTHS = (1, 2, 4, 8)


class Anchors:
    """The pairs of words that meet more often than by chance.

    `words` gives the type of each token of a shard, or -1 for one that cannot be an anchor.
    """

    def __init__(
        self, ngrams: Ngrams, words: Callable[[Shard], np.ndarray], min_count: int, scratch: Path
    ) -> None:
        self._n_words = np.count_nonzero(ngrams.table["n_tokens"] == 1)
        self._distinct, self._min_count = ngrams.table["distinct"].to_numpy(), min_count
        self._corpus_size = ngrams.corpus.n_distinct_words

        def rows(shard: Shard) -> Columns:
            word = np.where(shard.is_repeat, -1, words(shard))
            pairs = self._pairs(shard, word)
            return by_key({"key": pairs["key"], "width": pairs["width"]})

        self._table = joined(grouped(rows, ngrams.corpus, self._attracting, scratch))

    def find(self, shard: Shard, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the left and the right anchors."""
        pairs = by_key(self._pairs(shard, word))
        widths = np.append(self._table["width"], np.int8(0))  # an index of -1 gets no room
        fits = pairs["width"] <= widths[find_sorted(self._table["key"], pairs["key"])]
        pairs = taken(pairs, np.flatnonzero(fits))
        return pairs["left"], pairs["left"] + pairs["width"] + 1

    def slot_width(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Of pairs of word types that are anchors."""
        return self._table["width"][find_sorted(self._table["key"], left * self._n_words + right)]

    def _pairs(self, shard: Shard, word: np.ndarray) -> Columns:
        return joined(
            {
                "key": word[left].astype(np.int64) * self._n_words + word[left + width + 1],
                "left": left,
                "width": np.full(len(left), width, dtype=np.int8),
            }
            for width, left in _places(shard, word >= 0)
        )

    def _attracting(self, rows: Columns) -> Columns:
        pairs = Groups(rows["key"])
        frequent = np.flatnonzero(pairs.sizes >= self._min_count)
        key = rows["key"][pairs.first[frequent]]
        seen = np.stack([pairs.sum(rows["width"] <= n)[frequent] for n in _SLOT_WIDTHS], axis=1)
        left, right = (
            self._distinct[side].astype(np.int64) for side in np.divmod(key, self._n_words)
        )
        expected = np.outer(left * right / self._corpus_size, _SLOT_WIDTHS)
        # The Poisson log-likelihood ratio, where the pair is frequent and above chance.
        surprise = np.where(
            (seen >= self._min_count) & (seen > 1.5 * expected),
            seen * np.log(np.maximum(seen, 1) / expected) - seen + expected,
            0,
        )
        widths = np.array(_SLOT_WIDTHS, dtype=np.int8)[surprise.argmax(axis=1)]
        return taken({"key": key, "width": widths}, surprise.max(axis=1) > 0)


def _places(shard: Shard, may_anchor: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """For each slot width, the positions that can be the left one of two anchors.

    A filler is whole words, holds no punctuation but commas, and holds neither anchor.
    """
    widest = max(_SLOT_WIDTHS)

    def ahead(values: np.ndarray) -> list[np.ndarray]:
        """For each distance, what lies so far after each token. Beyond the end it is false."""
        padded = np.pad(values, (0, widest + 1))
        return [padded[n : n + len(shard)] for n in range(widest + 2)]

    keys, is_word = ahead(shard.keys(by_lemma=False)), ahead(~shard.is_punct)
    in_sentence = ahead(~shard.starts_sentence)
    may_fill = ahead(~shard.is_break | shard.is_one_of([","]))
    may_close = may_anchor & ~shard.continues_word
    is_open = may_anchor & ~np.roll(shard.continues_word, -1) & in_sentence[1]
    has_word = np.zeros(len(shard), dtype=bool)
    for width in range(1, widest + 1):
        differs = keys[0] != keys[width]
        is_open &= in_sentence[width + 1] & may_fill[width] & differs
        has_word |= is_word[width]
        may_close[width:] &= differs[:-width]
        yield width, np.flatnonzero(is_open & has_word & ahead(may_close)[width + 1])
