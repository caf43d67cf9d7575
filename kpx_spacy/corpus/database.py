"""Grouping more rows than fit in memory."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from uuid import uuid4

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

_MEMORY_LIMIT = "2GB"
_shared: ContextVar[duckdb.DuckDBPyConnection | None] = ContextVar("database", default=None)

Columns = dict[str, np.ndarray]


@contextmanager
def shared_database(scratch: Path) -> Iterator[None]:
    """Let one database serve every `connect`: starting it takes longer than most queries."""
    with _start(scratch) as database:
        token = _shared.set(database)
        try:
            yield
        finally:
            _shared.reset(token)


@contextmanager
def connect(scratch: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database in memory that spills to a folder under `scratch`."""
    if (shared := _shared.get()) is None:
        with _start(scratch) as database:
            yield database
        return
    schema = f"query_{uuid4().hex}"
    with shared.cursor() as database:
        database.execute(f"create schema {schema}; use {schema}; set enable_progress_bar = false")
        yield database
    shared.execute(f"drop schema {schema} cascade")


@contextmanager
def _start(scratch: Path | None) -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory(dir=scratch) as spill:
        settings = {
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": spill,
            "preserve_insertion_order": "false",
            "autoinstall_known_extensions": "false",
        }
        with duckdb.connect(config=dict(settings)) as database:
            database.execute("set enable_progress_bar = false")
            try:
                yield database
            except RuntimeError as error:
                # DuckDB's word for Ctrl-C.
                if str(error) == "Query interrupted":
                    raise KeyboardInterrupt from None
                raise


def query(sql: str, batches: Iterable[Columns], scratch: Path | None = None) -> pd.DataFrame:
    """The result of `sql` on a table `rows`, which holds the batches. There must be one or more."""
    with connect(scratch) as database:
        for number, columns in enumerate(batches):
            database.register("batch", pa.table(columns))
            action = "insert into rows" if number else "create table rows as"
            database.execute(f"{action} from batch")
        return database.sql(sql).df()
