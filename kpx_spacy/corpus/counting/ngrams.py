"""Counting the n-grams of a corpus that reach a minimum count, one length at a time.

An n-gram can be frequent only if the two shorter ones that overlap in it are, so each length
counts few candidates. Memory holds the frequent types; the rest stays on disk.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from kpx_spacy.arrays import find_sorted, running_total
from kpx_spacy.compute.sorting import Columns, Groups, by_key, joined, sort_order
from kpx_spacy.corpus.counting.frequent import count_keys, frequent_keys
from kpx_spacy.corpus.counting.tallies import DocumentCounts, commonest, count_by_document
from kpx_spacy.corpus.counting.types import Occurrences, Types, document
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.text.spelling import lowered

MAX_FORMS = 8


class Ngrams(Types):
    """Every n-gram of up to `max_words` words that occurs `min_count` times in distinct sentences.

    Each stretch of a type is a type too. Without `punctuation`, a mark is a type only on its own.
    `table` has the columns `key` (see `hashing.hash_spans`), `n_tokens`, `n_words` (without inner
    hyphens), `frequency`, `distinct`, and `prefix` and `suffix`: the types without the last and
    the first token. It is sorted by `n_tokens` and `key`. Its integers are small: widen them
    before multiplying.

    `reach` gives for each token how far a wanted n-gram that starts there may go. A type of several
    tokens then needs one such occurrence, and is counted wherever it occurs.
    """

    def __init__(
        self,
        corpus: StoredCorpus,
        *,
        min_count: int,
        max_words: int,
        by_lemma: bool,
        punctuation: bool = True,
        reach: Callable[[Shard], np.ndarray] | None = None,
    ) -> None:
        super().__init__(corpus)
        self.by_lemma, self._max_words, self._punctuation = by_lemma, max_words, punctuation
        self.min_count, self._reach = min_count, reach
        levels: list[Columns] = []
        while not levels or len(levels[-1]["key"]):
            n_known = sum(len(level["key"]) for level in levels)
            candidates = partial(self._extend, levels[-1], n_known) if levels else self._begin
            level = frequent_keys(candidates, corpus, min_count, self.scratch, n_known=n_known)
            size = len(level["key"])
            level["n_tokens"] = np.full(size, len(levels) + 1, dtype=np.int8)
            # The next pass, which looks up where these occur, fills in the rest.
            level["n_words"] = np.zeros(size, dtype=np.int8)
            level |= {name: np.full(size, -1, dtype=np.int32) for name in ("prefix", "suffix")}
            levels.append(level)
        self.table = pd.DataFrame(joined(levels), copy=False)

    def stretch(self, ids: np.ndarray, offset: int, n_tokens: int) -> np.ndarray:
        """The types of the tokens `offset:offset + n_tokens` of each of `ids`."""
        lengths, prefix, suffix = (
            self.table[name].to_numpy() for name in ("n_tokens", "prefix", "suffix")
        )
        for _ in range(offset):
            ids = suffix[ids]
        while (is_longer := lengths[ids] > n_tokens).any():
            ids = np.where(is_longer, prefix[ids], ids)
        return ids.astype(np.int64, copy=False)

    def finder_elsewhere(self) -> Callable[[Shard], Occurrences]:
        lengths = self.table["n_tokens"].to_numpy()
        shorter = np.arange(1, lengths.max(initial=1), dtype=np.int8)
        keys = np.split(self.table["key"].to_numpy(), np.searchsorted(lengths, shorter, "right"))
        return partial(match_keys, keys=keys, by_lemma=self.by_lemma)

    def word_values(self, ids: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A row for each of `ids`: `values` of each of its tokens' own types, padded with NaN."""
        lengths = self.table["n_tokens"].to_numpy()[ids]
        rows = np.full((len(ids), lengths.max(initial=1)), np.nan)
        for offset in range(rows.shape[1]):
            has_it = lengths > offset
            rows[has_it, offset] = values[self.stretch(ids[has_it], offset, 1)]
        return rows

    def describe(self, ids: np.ndarray) -> pd.DataFrame:
        """The columns that every list has, indexed by type.

        `phrase` is the commonest spelling. Where lemmas unite forms, `forms` lists them.
        """
        return pd.concat(self.described(ids, lambda table, _: table)).loc[ids]

    def described[Result](
        self, ids: np.ndarray, use: Callable[[pd.DataFrame, DocumentCounts], Result]
    ) -> Iterator[Result]:
        """`use` of `describe`, for as many types at a time as fit in memory."""

        def describe(rows: Columns) -> Result:
            counts = count_by_document(rows)
            spellings = commonest(rows, MAX_FORMS if self.by_lemma else 1)
            del rows
            texts = self.read(spellings, lambda at: at.shard.text_column(at.start, at.end))
            frequency, distinct, words = (
                self.table[name].to_numpy()[counts.ids].astype(np.int64)
                for name in ("frequency", "distinct", "n_words")
            )
            columns = {
                "phrase": texts.take(Groups(spellings["type"]).first).to_numpy(False),
                "frequency": frequency,
                "documents": counts.range,
                "distinct": distinct,
                "words": words,
                "per_million": 1e6 * frequency / n_words,
            }
            if self.by_lemma:
                columns["forms"] = listed_forms(spellings["type"], texts.to_pylist())
            return use(pd.DataFrame(columns, index=counts.ids, copy=False), counts)

        n_words = self.corpus.n_words
        features = {"value": spelling, "document": document}
        return self.gathered(features, ids, describe, with_repeats=True)

    def _begin(self, shard: Shard) -> Columns:
        self.record(Occurrences(shard, nothing := np.empty(0, dtype=int), nothing, type=nothing))
        keys = mix(shard.keys(self.by_lemma), 0)
        return self._propose(shard, np.arange(len(shard)), keys, np.empty(0), 1)

    def _extend(self, level: Columns, n_known: int, shard: Shard) -> Columns:
        """Record where the latest length's frequent types occur, and count the next length."""
        start, keys, sizes, shorter = self._take_back(shard)
        own = find_sorted(level["key"], keys)
        kept, n_tokens = np.flatnonzero(own >= 0), int(level["n_tokens"][0])
        first = start[running_total(sizes)[kept]]
        start = start[np.flatnonzero(np.repeat(own >= 0, sizes))].astype(np.int64)
        own, sizes = own[kept], sizes[kept]
        words_before = running_total(~shard.is_inner_hyphen)
        level["n_words"][own] = words_before[first + n_tokens] - words_before[first]
        if n_tokens > 1:
            level["prefix"][own], level["suffix"][own] = shorter[first], shorter[first + 1]
        first_id, own = n_known - len(level["key"]), np.repeat(own, sizes)
        self.record(Occurrences(shard, start, start + n_tokens, type=own + first_id))

        types = np.full(len(shard), -1, dtype=np.int32)
        types[start] = own + first_id
        may_join = (types >= 0) if self._punctuation else (types >= 0) & ~shard.is_break
        start = np.flatnonzero(may_join[:-1] & may_join[1:] & ~shard.starts_sentence[1:])
        if n_tokens >= self._max_words:
            n_words = words_before[start + n_tokens + 1] - words_before[start]
            start = start[n_words <= self._max_words]
        last_words = mix(shard.keys(self.by_lemma)[start + n_tokens], n_tokens)
        keys = level["key"].take(types[start] - first_id) + last_words
        return self._propose(shard, start, keys, types, n_tokens + 1)

    def _propose(
        self, shard: Shard, start: np.ndarray, keys: np.ndarray, shorter: np.ndarray, n_tokens: int
    ) -> Columns:
        """Count candidates, and keep them with the `shorter` type that starts at each token."""
        rows = by_key({"key": keys, "start": start.astype(np.int32)})
        counts = count_keys(rows["key"], shard.is_repeat.take(rows["start"]))
        self._put_aside(shard, rows["start"], counts["key"], counts["frequency"], shorter)
        if self._reach and n_tokens > 1:
            is_within = self._reach(shard)[rows["start"]] >= rows["start"] + n_tokens
            counts["wanted"] = Groups(rows["key"]).sum(is_within) > 0
        return counts


def match_keys(shard: Shard, keys: list[np.ndarray], by_lemma: bool) -> Occurrences:
    """Where types occur that have the sorted `keys` of each length, by type and then in order.

    A key's prefix is among them, so only matches grow.
    """
    words, goes_on = shard.keys(by_lemma), np.append(~shard.starts_sentence, False)
    start, key = np.arange(len(shard)), np.zeros(len(shard), dtype=np.uint64)
    parts, first_id = [], 0
    for offset, wanted in enumerate(keys):
        rows = by_key({"key": key + mix(words[start + offset], offset), "start": start})
        found = find_sorted(wanted, rows["key"])
        start, key, found = rows["start"][found >= 0], rows["key"][found >= 0], found[found >= 0]
        parts.append({"start": start, "end": start + offset + 1, "type": found + first_id})
        growing = np.flatnonzero(goes_on[start + offset + 1])
        growing = growing[sort_order(start[growing])]
        start, key, first_id = start[growing], key[growing], first_id + len(wanted)
    return Occurrences(shard, **joined(parts))


def spelling(found: Occurrences) -> np.ndarray:
    return found.shard.spelling_keys(found.start, found.end)


def listed_forms(types: np.ndarray, texts: list[str]) -> np.ndarray:
    """Each type's spellings, without those that differ from an earlier one only in case."""
    forms: dict[int, dict[str, str]] = {}
    for number, text in zip(types.tolist(), texts, strict=True):
        forms.setdefault(number, {}).setdefault(lowered(text), text)
    return np.array([" | ".join(own.values()) for own in forms.values()], dtype=object)
