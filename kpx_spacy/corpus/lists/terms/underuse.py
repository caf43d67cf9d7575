"""Negative keywords that are too rare in the corpus to be among its types, or not in it at all."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.columns.keyness import count_columns, is_underused
from kpx_spacy.corpus.columns.reference import (
    ListCounts,
    Reference,
    count_reference,
    type_texts,
)
from kpx_spacy.corpus.counting.filters import FilteredTypes, Filters, NothingPasses
from kpx_spacy.corpus.counting.ngrams import Ngrams, match_keys
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.counting.types import Types
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.readers.frequency_lists import FrequencyList


class Underuse:
    """The significantly underused words below a list's minimum count."""

    def __init__(
        self,
        ngrams: Ngrams,
        background: StoredCorpus | FrequencyList,
        filters: Filters,
        parts: Parts,
    ) -> None:
        self._ngrams, self._background = ngrams, background
        self._filters, self._parts, self._min_count = filters, parts, ngrams.min_count
        self._words = self._single_words(ngrams.corpus, 1)

    def add(self, there: Types | None) -> list[pd.DataFrame]:
        """Make types of them, here and `there` in the background, and return their rows."""
        ngrams, words = self._ngrams, self._words
        parts: list[pd.DataFrame] = []
        with suppress(NothingPasses):
            parts += self._rare_words()
        with suppress(NothingPasses):
            parts.append(self._absent_words())
        if not (parts := [part for part in parts if len(part)]):
            return []
        rows = pd.concat(parts)
        ids = rows.index.to_numpy()
        for found in words.occurrences(ids, with_repeats=True):
            new_ids = len(ngrams) + np.searchsorted(ids, found.type)
            ngrams.record(replace(found, type=new_ids))
        if there is not None:
            _record_words(there, words.table["key"].to_numpy()[ids], words.by_lemma)
        rows.index = pd.RangeIndex(len(ngrams), len(ngrams) + len(rows))
        # Column by column, so that the table is not held twice.
        old, new = ngrams.table, words.table.loc[ids]
        columns = {name: np.concatenate([old.pop(name), new[name]]) for name in new}
        ngrams.table = pd.DataFrame(columns, copy=False)
        return [rows]

    def _single_words(self, corpus: StoredCorpus, min_count: int) -> Ngrams:
        return Ngrams(corpus, min_count=min_count, max_words=1, by_lemma=self._ngrams.by_lemma)

    def _rare_words(self) -> Iterator[pd.DataFrame]:
        words, min_count = self._words, self._min_count
        reference = count_reference(words, self._background)
        candidates, f2 = FilteredTypes(self._filters, words), reference.frequency
        is_wanted = (words.table["distinct"] < min_count) & (f2 >= min_count)
        is_wanted &= is_underused(
            words.table["frequency"], words.corpus.n_words, f2, reference.n_words
        )
        return candidates.rows(
            candidates.ids[is_wanted.to_numpy()[candidates.ids]],
            lambda rows, counts: rows.join(count_columns(self._parts, reference, rows, counts)),
        )

    def _absent_words(self) -> pd.DataFrame:
        """They are added to `words`, as types that never occur."""
        words, background, min_count = self._words, self._background, self._min_count
        if isinstance(background, FrequencyList):
            rows, sizes = self._absent_from_list(background), (background.total, np.nan)
        else:
            theirs = self._single_words(background, min_count)
            candidates = FilteredTypes(self._filters, theirs)
            is_absent = ~theirs.table["key"].isin(words.table["key"]).to_numpy()
            rows = pd.concat(
                candidates.rows(candidates.ids[is_absent[candidates.ids]], lambda t, _: t)
            )
            rows["key"] = theirs.table["key"].to_numpy()[rows.index]
            sizes = background.n_words, len(background.document_words)
        rows = rows[
            (rows["frequency"] >= min_count)
            & is_underused(0, words.corpus.n_words, rows["frequency"], sizes[0])
        ]
        rows = rows.set_axis(words.add(len(rows)))
        if "key" in rows:
            words.table.loc[rows.index, "key"] = rows.pop("key")
        f2, range2 = (
            rows[name].reindex(words.table.index).to_numpy(float)
            for name in ("frequency", "documents")
        )
        reference = Reference(f2, f2, range2, n_words=sizes[0], n_documents=sizes[1])
        rows = rows.assign(frequency=0, documents=0, distinct=0, per_million=0.0)
        nowhere = DocumentCounts(rows.index.to_numpy(), *np.empty((3, 0), dtype=np.int64))
        return rows.join(count_columns(self._parts, reference, rows, nowhere))

    def _absent_from_list(self, entries: FrequencyList) -> pd.DataFrame:
        words = self._words
        if (self._filters.settings.min_words or 1) > 1:
            raise NothingPasses
        listed = ListCounts(entries, words.corpus.lexicon, words.by_lemma)
        texts = type_texts(words, np.arange(len(words)))
        # A list's capitals may be its own convention, so absent means absent in any case.
        present = {listed.spelling(text).lower() for text in texts}
        absent = [text for text in listed.counts if text.isalpha() and text.lower() not in present]
        rows = pd.DataFrame(
            {
                "phrase": pd.Series([listed.written[text] for text in absent], dtype=object),
                "frequency": [listed.counts[text] for text in absent],
                "documents": [listed.ranges[text] for text in absent],
            }
        )
        return self._filters.without_stop_list(rows.assign(words=1, is_name=False))


def _record_words(there: Types, keys: np.ndarray, by_lemma: bool) -> None:
    order = np.argsort(keys)
    ids = there.add(len(keys))[order]
    for shard in there.corpus:
        found = match_keys(shard, [keys[order]], by_lemma)
        found = replace(found, type=ids[found.type])
        there.record(found[np.argsort(found.type, kind="stable")])
