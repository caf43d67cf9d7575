"""Any list beside a background: its rows' counts there, and the rows that it underuses."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.corpus.columns.keyness import compared_columns, is_underused
from kpx_spacy.corpus.columns.reference import count_reference
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.readers.frequency_lists import FrequencyList

# Of a row of the background's own list, these hold in the corpus too.
_OF_THE_WORDING = ["phrase", "words", "is_name", "slot_width"]


class Comparison:
    """`there` has the occurrences of `types` in a background corpus, under the same numbers."""

    def __init__(self, types: Types, background: StoredCorpus | FrequencyList) -> None:
        self._types, self.there = types, None
        self._f2, self._n2 = np.full(len(types), np.nan), np.nan
        if isinstance(background, StoredCorpus):
            self.there, self._n2 = types.elsewhere(background), background.n_words
            self._f2 = np.zeros(len(types))
            for found in _found_in(background, types.finder_elsewhere()):
                self.there.record(found)
                self._f2 += np.bincount(found.type, minlength=len(types))
        elif isinstance(types, Ngrams):
            reference = count_reference(types, background)
            self._f2, self._n2 = reference.frequency, reference.n_words

    def with_columns(self, rows: pd.DataFrame) -> pd.DataFrame:
        f1, f2 = rows["frequency"].to_numpy(), self._f2[rows.index]
        n2 = np.where(np.isnan(f2), np.nan, self._n2)
        return rows.assign(**compared_columns(f1, self._types.corpus.n_words, f2, n2))

    def add_underused(self, theirs: Types, rows: pd.DataFrame, below: int) -> pd.DataFrame:
        """Make types of the background's `rows` that are too rare in the corpus to be listed."""
        assert self.there is not None
        corpus, find = self._types.corpus, theirs.finder_elsewhere()
        here = [found[np.isin(found.type, rows.index)] for found in _found_in(corpus, find)]
        counts = _counts(here).reindex(rows.index, fill_value=0)
        is_wanted = is_underused(counts["frequency"], corpus.n_words, rows["frequency"], self._n2)
        rows = rows[is_wanted & (counts["frequency"] < below)].sort_index()
        old, new = rows.index.to_numpy(), self._types.add(len(rows))
        self.there.add(len(rows))
        self._f2 = np.append(self._f2, rows["frequency"])
        for types, parts in (
            (self._types, here),
            (self.there, theirs.occurrences(with_repeats=True)),
        ):
            for found in parts:
                found = found[np.isin(found.type, old)]
                types.record(replace(found, type=new[np.searchsorted(old, found.type)]))
        return self.with_columns(rows.filter(_OF_THE_WORDING).join(counts).set_axis(new))


def _found_in(corpus: StoredCorpus, find: Callable[[Shard], Occurrences]) -> Iterator[Occurrences]:
    """In the order in which `Types` records them."""
    return (found[np.lexsort([found.start, found.type])] for found in in_threads(find, corpus))


def _counts(parts: list[Occurrences]) -> pd.DataFrame:
    occurrences = pd.concat(
        pd.DataFrame({"document": shard.document[start], "is_new": ~shard.is_repeat[start]}, types)
        for shard, start, types in ((found.shard, found.start, found.type) for found in parts)
    )
    return occurrences.groupby(level=0).agg(
        frequency=("document", "size"),
        documents=("document", "nunique"),
        distinct=("is_new", "sum"),
    )
