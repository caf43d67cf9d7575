"""Negative keywords that are too rare in the corpus to be among its types, or not in it at all."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.keyness import count_columns
from kpx_spacy.corpus.columns.reference import (
    ListCounts,
    Reference,
    count_reference,
    type_texts,
)
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.job import Job, NothingPasses
from kpx_spacy.corpus.lists.filters import Candidates, without_stop_list
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.measures.keyness import log_likelihood
from kpx_spacy.readers.frequency_lists import FrequencyList

# p < 0.05. Most words of a large background are missing from a small corpus by chance.
_SIGNIFICANT_G2 = 3.84


def add_underused_words(job: Job, ngrams: Ngrams, min_count: int) -> list[pd.DataFrame]:
    """Make types of the significantly underused words below `min_count`, and return their rows."""
    words = _single_words(job, job.corpus, ngrams.by_lemma, 1)
    reference = count_reference(words, job.background)
    parts: list[pd.DataFrame] = []
    with suppress(NothingPasses):
        parts += _rare_words(job, words, reference, min_count)
    with suppress(NothingPasses):
        parts.append(_absent_words(job, words, min_count))
    if not (parts := [part for part in parts if len(part)]):
        return []
    rows = pd.concat(parts)
    ids = rows.index.to_numpy()
    for found in words.occurrences(ids, with_repeats=True):
        new_ids = len(ngrams) + np.searchsorted(ids, found.type)
        ngrams.record(Occurrences(found.shard, new_ids, found.start, found.end))
    rows.index = pd.RangeIndex(len(ngrams), len(ngrams) + len(rows))
    # Column by column, so that the table is not held twice.
    old, new = ngrams.table, words.table.loc[ids]
    columns = {name: np.concatenate([old.pop(name), new[name]]) for name in new}
    ngrams.table = pd.DataFrame(columns, copy=False)
    return [rows]


def _single_words(job: Job, corpus: StoredCorpus, by_lemma: bool, min_count: int) -> Ngrams:
    return Ngrams(corpus, job.new_scratch(), min_count=min_count, max_words=1, by_lemma=by_lemma)


def _candidates(job: Job, words: Ngrams, min_count: int) -> Candidates:
    return Candidates(job, words, min_count=min_count, min_words=1, with_names=True)


def _is_underused(
    job: Job, f1: pd.Series | int, f2: np.ndarray | pd.Series, n2: float
) -> np.ndarray:
    return log_likelihood(f1, job.corpus.n_words, f2, n2) <= -_SIGNIFICANT_G2


def _rare_words(
    job: Job, words: Ngrams, reference: Reference, min_count: int
) -> Iterator[pd.DataFrame]:
    candidates, f2 = _candidates(job, words, 1), reference.frequency
    is_wanted = (words.table["distinct"] < min_count) & (f2 >= min_count)
    is_wanted &= _is_underused(job, words.table["frequency"], f2, reference.n_words)
    return candidates.rows(
        candidates.ids[is_wanted.to_numpy()[candidates.ids]],
        lambda rows, counts: rows.join(count_columns(job.parts, reference, rows, counts)),
    )


def _absent_words(job: Job, words: Ngrams, min_count: int) -> pd.DataFrame:
    """They are added to `words`, as types that never occur."""
    background = job.background
    if isinstance(background, FrequencyList):
        rows, sizes = _absent_from_list(job, words, background), (background.total, np.nan)
    else:
        assert background is not None
        theirs = _single_words(job, background, words.by_lemma, min_count)
        candidates = _candidates(job, theirs, min_count)
        is_absent = ~theirs.table["key"].isin(words.table["key"]).to_numpy()
        rows = pd.concat(candidates.rows(candidates.ids[is_absent[candidates.ids]], lambda t, _: t))
        sizes = background.n_words, len(background.document_words)
    rows = rows[
        (rows["frequency"] >= min_count) & _is_underused(job, 0, rows["frequency"], sizes[0])
    ]
    rows = rows.set_axis(len(words) + np.arange(len(rows)))
    words.table = words.table.reindex(range(len(words) + len(rows)), fill_value=0)
    f2, range2 = (
        rows[name].reindex(words.table.index).to_numpy(float) for name in ("frequency", "documents")
    )
    reference = Reference(f2, f2, range2, n_words=sizes[0], n_documents=sizes[1])
    rows = rows.assign(frequency=0, documents=0, distinct=0, per_million=0.0)
    nowhere = DocumentCounts(rows.index.to_numpy(), *np.empty((3, 0), dtype=np.int64))
    return rows.join(count_columns(job.parts, reference, rows, nowhere))


def _absent_from_list(job: Job, words: Ngrams, entries: FrequencyList) -> pd.DataFrame:
    if (job.settings.min_words or 1) > 1:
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
    return without_stop_list(job, rows.assign(words=1, is_name=False))
