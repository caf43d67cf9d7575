"""Counting the n-grams of a corpus that reach a minimum count, one length at a time.

An n-gram can be frequent only if the two shorter ones that overlap in it are, so each length
counts few candidates. Memory holds one shard and the frequent types; the rest stays on disk.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.hashing import mix
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.types import Occurrences, Types

_MAX_FORMS = 8


class Ngrams(Types):
    """Every n-gram of up to `max_words` words that occurs `min_count` times in distinct sentences.

    Punctuation is included, so each stretch of a type is a type too. `table` has the columns
    `key` (see `hashing.hash_spans`), `n_tokens`, `n_words` (without inner hyphens), `frequency`,
    `distinct`, and `prefix` and `suffix`: the types without the last and the first token.
    """

    def __init__(
        self, corpus: StoredCorpus, scratch: Path, *, min_count: int, max_words: int, by_lemma: bool
    ) -> None:
        super().__init__(corpus, scratch)
        self.by_lemma, self._max_words = by_lemma, max_words
        levels: list[pd.DataFrame] = []
        for n_tokens in count(1):
            level = query(
                f"""select key, {n_tokens} as n_tokens, min(n_words) as n_words,
                           count(*) as frequency, count_if(is_new)::bigint as "distinct",
                           min(prefix) as prefix, min(suffix) as suffix
                    from rows group by key having "distinct" >= {min_count} order by key""",
                self._candidates(levels),
                scratch,
            )
            levels.append(level)
            if level.empty:
                break
        self.table = pd.concat(levels[:-1] or levels, ignore_index=True)

    def stretch(self, ids: np.ndarray, offset: int, n_tokens: int) -> np.ndarray:
        """The types of the tokens `offset:offset + n_tokens` of each of `ids`."""
        lengths, prefix, suffix = (
            self.table[name].to_numpy() for name in ("n_tokens", "prefix", "suffix")
        )
        for _ in range(offset):
            ids = suffix[ids]
        while (is_longer := lengths[ids] > n_tokens).any():
            ids = np.where(is_longer, prefix[ids], ids)
        return ids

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

        def written(found: Occurrences) -> list[str]:
            return found.shard.texts(found.start, found.end)

        spellings = self.tally(
            lambda found: found.shard.spelling_keys(found.start, found.end),
            ids,
            top=_MAX_FORMS if self.by_lemma else 1,
            with_repeats=True,
        )
        spellings["text"] = self.read(spellings, written)
        table = self.table.loc[ids, ["frequency", "distinct", "n_words"]]
        table.insert(0, "phrase", spellings.drop_duplicates("type").set_index("type")["text"])
        table.insert(2, "documents", self.count_documents(ids))
        table["per_million"] = 1e6 * table["frequency"] / self.corpus.n_words
        if self.by_lemma:
            spellings["folded"] = spellings["text"].str.lower()
            forms = spellings.drop_duplicates(["type", "folded"]).groupby("type")["text"]
            table["forms"] = forms.agg(" | ".join)
        return table.rename(columns={"n_words": "words"})

    def _candidates(self, levels: list[pd.DataFrame]) -> Iterator[Columns]:
        """Record where the latest length's frequent types occur, and yield the next length."""
        first_id = sum(map(len, levels[:-1]))
        frequent = pd.Index(levels[-1]["key"] if levels else [])
        for shard in self.corpus:
            pending = self.scratch / f"candidates-{shard.number}.npz"
            if levels:
                with np.load(pending) as saved:
                    start, key = saved["start"], saved["key"]
                found = frequent.get_indexer(key)
                start, key, ids = start[found >= 0], key[found >= 0], found[found >= 0] + first_id
                self.record(Occurrences(shard, ids, start, start + len(levels)))
                columns = self._extend(shard, start, key, ids, len(levels))
            else:
                self.record(Occurrences(shard, *np.empty((3, 0), dtype=int)))
                columns = self._single_tokens(shard)
            np.savez(pending, start=columns["start"], key=columns["key"])
            columns["is_new"] = ~shard.is_repeat[columns.pop("start")]
            yield columns

    def _single_tokens(self, shard: Shard) -> Columns:
        none = np.full(len(shard), -1, dtype=np.int32)
        return {
            "start": np.arange(len(shard)),
            "key": mix(shard.keys(self.by_lemma), 0),
            "n_words": (~shard.is_inner_hyphen).astype(np.int8),
            "prefix": none,
            "suffix": none,
        }

    def _extend(
        self, shard: Shard, start: np.ndarray, key: np.ndarray, ids: np.ndarray, n_tokens: int
    ) -> Columns:
        pairs = np.flatnonzero((np.diff(start) == 1) & (np.diff(shard.sentence[start]) == 0))
        words_before = running_total(~shard.is_inner_hyphen)
        n_words = words_before[start[pairs] + n_tokens + 1] - words_before[start[pairs]]
        pairs, n_words = pairs[n_words <= self._max_words], n_words[n_words <= self._max_words]
        return {
            "start": start[pairs],
            "key": key[pairs] + mix(shard.keys(self.by_lemma)[start[pairs] + n_tokens], n_tokens),
            "n_words": n_words.astype(np.int8),
            "prefix": ids[pairs].astype(np.int32),
            "suffix": ids[pairs + 1].astype(np.int32),
        }
