"""Concordance lines: a listed row's occurrences, or the matches of any other phrase."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.results.search import Query
from kpx_spacy.corpus.results.tsv import read_batches
from kpx_spacy.corpus.shards.shard import Shard
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.writing_systems import normalised

if TYPE_CHECKING:
    from kpx_spacy.corpus.results.finished_run import Results

log = logging.getLogger(__name__)

_COLUMNS = {"document": object, "left": object, "match": object, "right": object, "repeat": bool}


class _Row(NamedTuple):
    list: str
    rank: int
    frequency: int

    def __str__(self) -> str:
        return f"--list {self.list} --rank {self.rank} (frequency {self.frequency:,})"


def concordance(
    results: Results,
    phrase: str,
    *,
    by: str | None = None,
    gap: int = 0,
    list_name: str | None = None,
    rank: int | None = None,
    width: int = 60,
) -> Iterator[pd.DataFrame]:
    """The lines of `Results.kwic`, a shard at a time. There is at least one table."""
    check_range("gap", gap, 0)
    check_range("width", width, 0)
    if by is not None:
        check_choice("way of matching", by, ("form", "lemma"))
    if not phrase.strip():
        raise KpxError("The phrase is empty. Give one or more words, in quotes.")
    corpus, is_search, names_row = results.corpus, by or gap, list_name or rank is not None
    if is_search and names_row:
        raise KpxError("--list and --rank name a row, and --by and --gap search. Use one kind.")
    if by == "lemma" and not corpus.lexicon.has("lemma"):
        raise KpxError(
            "Searching by lemma needs lemmas, and the corpus has none. Run `kpx rank` with a "
            "pipeline that has a lemmatizer, such as --pipeline en_core_web_sm."
        )
    rows = [] if is_search else _rows(results, phrase, list_name, rank)
    if names_row and not rows:
        raise KpxError(f"{phrase!r} is no such row. Leave out --list and --rank to search for it.")
    if others := [str(row) for row in rows if row.frequency != rows[0].frequency]:
        log.warning("Showing %s. It is also the row %s.", rows[0], " and ".join(others))

    query = Query(phrase, by == "lemma", gap)
    yield pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    for number in range(len(corpus.files)):
        if rows:
            found = results.occurrences(rows[0].list, number, rank=rows[0].rank)
            start, end = found["start"].to_numpy(), found["end"].to_numpy()
        else:
            start, end = query.find(corpus.shard(number))
        if len(start):
            yield _lines(corpus.shard(number), corpus.catalogue(number)["id"], start, end, width)


def context_bounds(
    shard: Shard, start: np.ndarray, end: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each span widened by the whole tokens of its document that lie within `width` characters."""
    offsets, document = _text_offsets(shard), shard.document[start]
    left = np.searchsorted(offsets, offsets[start] - width)
    right = np.searchsorted(offsets, offsets[end] + width, side="right") - 1
    return (
        np.maximum(left, np.searchsorted(shard.document, document)),
        np.minimum(right, np.searchsorted(shard.document, document, side="right")),
    )


def _text_offsets(shard: Shard) -> np.ndarray:
    """The characters before each token, and then those of the whole shard."""
    sizes = np.fromiter(map(len, shard.forms), dtype=np.int64, count=len(shard.forms))
    return running_total(sizes[shard.form] + shard.space_after)


def _rows(results: Results, phrase: str, list_name: str | None, rank: int | None) -> list[_Row]:
    """The rows that are written like the phrase, in the order of the lists."""

    def normal(text: str) -> str:
        text = " ".join(normalised(text).split())
        return text.lower() if results.corpus.lexicon.case == "lower" else text

    rows, wanted = [], normal(phrase)
    for name in [list_name] if list_name else results.run["lists"]:
        with pq.ParquetFile(results.table_file(name)) as file:
            for part in read_batches(file, ["phrase", "rank", "frequency"]):
                same = np.array([normal(text) == wanted for text in part["phrase"].to_pylist()])
                found = part.filter(same).to_pylist()
                rows += [_Row(name, row["rank"], row["frequency"]) for row in found]
    return [row for row in rows if rank in (None, row.rank)]


def _lines(
    shard: Shard, ids: pd.Series, start: np.ndarray, end: np.ndarray, width: int
) -> pd.DataFrame:
    left, right = context_bounds(shard, start, end, width)
    return pd.DataFrame(
        {
            "document": ids[shard.document[start]].to_numpy(),
            "left": shard.texts(left, start),
            "match": shard.texts(start, end),
            "right": shard.texts(end, right),
            "repeat": shard.is_repeat[start],
        }
    )
