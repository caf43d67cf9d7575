"""A ranked list in the store: its rows best first, and where each occurs."""

import glob
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.compute.budget import in_threads, release_unused_memory
from kpx_spacy.compute.database import connect
from kpx_spacy.corpus.counting.types import Types
from kpx_spacy.corpus.job import RankedList
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.store import layout

LEADING_COLUMNS = ["phrase", "score", "frequency", "documents"]
_ROWS_AT_ONCE = 50_000
_OCCURRENCES = pa.schema((name, pa.int32()) for name in ("rank", "shard", "start", "end"))
_MEMBERS = pa.field("members", pa.uint64())  # 0 where there is no gap


def save_list(ranked: RankedList, folder: Path, name: str) -> int:
    """Write a list's rows and their occurrences, and return the number of rows."""
    types = ranked.types
    draft = types.scratch / "rows.parquet"
    schema = _write_unsorted(_in_slices(ranked.tables), draft)
    ranks, n_rows = np.zeros(len(types), dtype=np.int32), 0
    with pq.ParquetWriter(layout.list_file(folder, name), schema, use_dictionary=False) as writer:
        for rows in _best_first(draft):
            rank = n_rows + np.arange(1, rows.num_rows + 1)
            ranks[rows["type"].to_numpy()], n_rows = rank, n_rows + rows.num_rows
            writer.write(rows.append_column("rank", [rank]).select(schema.names).cast(schema))
    draft.unlink()
    release_unused_memory()
    _write_occurrences(types, ranks, layout.occurrences_file(folder, name))
    if ranked.in_background is not None:
        _write_occurrences(
            ranked.in_background, ranks, layout.occurrences_file(folder, name, background=True)
        )
    return n_rows


def _in_slices(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for table in tables:
        for start in range(0, len(table), _ROWS_AT_ONCE):
            yield table.iloc[start : start + _ROWS_AT_ONCE].copy()
        del table


def _write_unsorted(tables: Iterator[pd.DataFrame], path: Path) -> pa.Schema:
    """The first table decides the columns. Returns their schema, with `rank` and without `type`."""
    first = next(tables)
    names = [*LEADING_COLUMNS, *first.columns.drop(LEADING_COLUMNS)]
    ranked = first.assign(rank=0)[["rank", *names]]
    schema = pa.Schema.from_pandas(ranked, preserve_index=False)
    unsorted = schema.remove(0).append(pa.field("type", pa.int64())).remove_metadata()
    options = {"use_dictionary": False, "write_statistics": False}
    with pq.ParquetWriter(path, unsorted, **options) as writer:
        for table in chain([first], tables):
            table = table.reindex(columns=names).assign(type=table.index)
            rows = pa.Table.from_pandas(table, unsorted, preserve_index=False, nthreads=1)
            writer.write(rows.replace_schema_metadata())
    return schema


def _best_first(path: Path) -> Iterator[pa.Table]:
    with connect(path.parent) as database:
        rows = database.read_parquet(
            glob.escape(str(path.absolute())), hive_partitioning=False, file_row_number=True
        )
        # Sorting by the column itself would turn a score of -0 into 0.
        rows = rows.order("-score, frequency desc, phrase, file_row_number")
        for batch in rows.to_arrow_reader(_ROWS_AT_ONCE):
            yield pa.table(batch)


def _write_occurrences(types: Types, ranks: np.ndarray, path: Path) -> None:
    """A row group for each shard. A row's occurrences are together, in the order of the text."""
    find = types.finder(np.flatnonzero(ranks), with_repeats=True)
    schema = _OCCURRENCES.append(_MEMBERS) if types.has_members else _OCCURRENCES

    def occurrences(shard: Shard) -> pa.Table:
        found = find(shard)
        columns = ranks[found.type], np.full(len(found), shard.number), found.start, found.end
        arrays = [column.astype(np.int32) for column in columns]
        if found.members is not None:
            arrays.append((found.members * found.has_gap).astype(np.uint64))
        return pa.table(arrays, schema=schema)

    options = {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED"}
    with pq.ParquetWriter(path, schema, compression="none", **options) as writer:
        for table in in_threads(occurrences, types.corpus):
            writer.write(table, row_group_size=max(table.num_rows, 1))
