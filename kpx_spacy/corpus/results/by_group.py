"""A run's rows, or any phrases, counted in groups of its documents."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import TypedDict

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.groups import Grouping, count_by_group
from kpx_spacy.corpus.results.finding import Finder
from kpx_spacy.corpus.results.stored_run import StoredRun
from kpx_spacy.corpus.search.index import Index
from kpx_spacy.corpus.search.rows import read_occurrences
from kpx_spacy.errors import KpxError, check_range

_CELLS_AT_ONCE = 1_000_000


class TableOptions(TypedDict, total=False):
    list_name: str | None
    """By default the phrases, or else the run's first list."""
    ranks: Sequence[int] | None
    top: int | None
    """Which rows of the list. By default all."""
    phrases: str | Sequence[str] | None
    """Rows or queries, as `kwic` takes them, in place of a list."""
    period: str | None
    """For dates: "decade", "year" (the default), "month" or "day"."""


def tables(
    run: StoredRun,
    finder: Finder,
    field: str,
    *,
    list_name: str | None = None,
    ranks: Sequence[int] | None = None,
    top: int | None = None,
    phrases: str | Sequence[str] | None = None,
    period: str | None = None,
) -> Iterator[pd.DataFrame]:
    name = list_name or _default_list(run)
    run.table_file(name)
    index, metadata = finder.corpus.index, finder.corpus.metadata
    grouping = metadata.grouping(field, period)
    if phrases:
        if ranks is not None or top is not None:
            raise KpxError("Choose rows either by their phrases or by their ranks.")
        phrases = [phrases] if isinstance(phrases, str) else phrases
        return _phrases_by_group(finder, grouping, phrases, list_name)
    chosen = _chosen_ranks(run.run["lists"][name]["rows"], ranks, top)
    return _rows_by_group(run, index, grouping, name, chosen)


def _default_list(run: StoredRun) -> str:
    names = [name for name, method in run.run["lists"].items() if method["rows"]]
    return "phrases" if "phrases" in names else names[0]


def _chosen_ranks(n_rows: int, ranks: Sequence[int] | None, top: int | None) -> list[int]:
    if top is not None:
        check_range("top", top, 1)
    if ranks is None:
        return list(range(1, n_rows + 1)[:top])
    for rank in ranks:
        check_range("rank", rank, 1, n_rows)
    return list(dict.fromkeys(ranks))[:top]


def _rows_by_group(
    run: StoredRun, index: Index, grouping: Grouping, name: str, ranks: list[int]
) -> Iterator[pd.DataFrame]:
    """Some rows at a time, so that a table of any size takes little memory."""
    if not ranks:
        yield _labelled(count_by_group([], 0, grouping), [], [], grouping)
        return
    phrases = run.table(name, max(ranks), ["phrase"])["phrase"].to_numpy()
    for some in batched(ranks, max(1, _CELLS_AT_ONCE // len(grouping.names)), strict=False):
        own = np.array(some)
        counts = count_by_group(_occurrences(run, index, name, own), len(own), grouping)
        yield _labelled(counts, phrases[own - 1], own, grouping)


def _occurrences(
    run: StoredRun, index: Index, name: str, ranks: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    places = pd.Index(ranks)
    for number in index.numbers:
        found = read_occurrences(run.occurrences_file(name), number, ranks)
        yield places.get_indexer(found["rank"]), index.shard(number).document[found["start"]]


def _phrases_by_group(
    finder: Finder, grouping: Grouping, phrases: Sequence[str], list_name: str | None
) -> Iterator[pd.DataFrame]:
    """Each phrase is what it is to `kwic`: a row if there is one, and else a search."""
    for phrase in dict.fromkeys(phrases):
        found = finder.find(phrase, list_name=list_name)
        documents = found.index.documents(found.matches)
        counts = count_by_group([(np.zeros_like(documents), documents)], 1, grouping)
        yield _labelled(counts, [phrase], [found.rank], grouping)


def _labelled(
    counts: pd.DataFrame,
    phrases: Sequence[str] | np.ndarray,
    ranks: Sequence[int | None] | np.ndarray,
    grouping: Grouping,
) -> pd.DataFrame:
    n_groups = len(grouping.names)
    counts.insert(0, "phrase", pd.array(phrases, dtype="str").repeat(n_groups))
    counts.insert(1, "rank", pd.array(ranks, dtype="Int64").repeat(n_groups))
    return counts
