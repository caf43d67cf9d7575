"""A ranked list with the columns of a comparison, and ranked by one of them if that is wanted."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import pandas as pd

from kpx_spacy.corpus.columns.comparison import Comparison
from kpx_spacy.corpus.columns.keyness import COUNT_MEASURES
from kpx_spacy.corpus.counting.filters import NothingPasses
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError


def check_background(job: Job) -> None:
    if job.settings.rank_by != "score" and not isinstance(job.background, StoredCorpus):
        raise KpxError(
            f"--rank-by {job.settings.rank_by} needs the texts of a background corpus. Name one "
            "with --background, or compare a part with the rest, as in --where speaker=Ada."
        )


def compared(job: Job, ranked: RankedList, shortlist: Callable[[Job], RankedList]) -> RankedList:
    """`shortlist` makes the same kind of list of the background, for the underused rows."""
    if job.background is None:
        return ranked
    rank_by, tables = job.settings.rank_by, iter(ranked.tables)
    first = next(tables)
    tables = chain([first], tables)
    if "G2" not in first:  # Key phrases have their own, and more.
        comparison = Comparison(ranked.types, job.background)
        tables = map(comparison.with_columns, tables)
        if rank_by != "score":
            tables = _with_underused(job, list(tables), comparison, shortlist, ranked.method)
        ranked = replace(ranked, in_background=comparison.there)
    if rank_by == "score":
        return replace(ranked, tables=tables)
    column = COUNT_MEASURES[rank_by]
    tables = (table.assign(list_score=table["score"], score=table[column]) for table in tables)
    return replace(ranked, tables=tables, method=ranked.method | {"rank_by": rank_by})


def _with_underused(
    job: Job,
    tables: list[pd.DataFrame],
    comparison: Comparison,
    shortlist: Callable[[Job], RankedList],
    method: dict,
) -> Iterator[pd.DataFrame]:
    assert isinstance(job.background, StoredCorpus)
    settings = job.settings.model_copy(update={"dispersion_by": None})
    with suppress(NothingPasses):
        theirs = shortlist(replace(job, settings=settings, corpus=job.background, background=None))
        rows, listed = pd.concat(theirs.tables), pd.concat(table["phrase"] for table in tables)
        rows = rows[~rows["phrase"].isin(listed)]
        rows = comparison.add_underused(theirs.types, rows, below=method["min_count"] or 1)
        tables.append(rows.assign(**dict.fromkeys(tables[0].columns.difference(rows.columns))))
    return iter(tables)
