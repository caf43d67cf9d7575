"""Grouping more rows than fit in memory."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

_MEMORY_LIMIT = "2GB"

Columns = dict[str, np.ndarray]


@contextmanager
def connect(scratch: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database in memory that spills to a folder under `scratch`."""
    with tempfile.TemporaryDirectory(dir=scratch) as spill:
        settings = {
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": spill,
            "preserve_insertion_order": "false",
            "autoinstall_known_extensions": "false",
        }
        with duckdb.connect(config=dict(settings)) as database:
            database.execute("set enable_progress_bar = false")
            yield database


def query(sql: str, batches: Iterable[Columns], scratch: Path | None = None) -> pd.DataFrame:
    """The result of `sql` on a table `rows`, which holds the batches. There must be one or more."""
    with connect(scratch) as database:
        for number, columns in enumerate(batches):
            rows = database.from_arrow(pa.table(columns))
            if number:
                rows.insert_into("rows")
            else:
                rows.create("rows")
        return database.sql(sql).df()
