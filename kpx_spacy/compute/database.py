"""DuckDB, within the run's budget."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from uuid import uuid4

import duckdb
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.budget import Budget, current_budget, within
from kpx_spacy.compute.sorting import Columns
from kpx_spacy.errors import KpxError

__all__ = ["Columns", "connect", "query", "shared_database"]

_shared: ContextVar[duckdb.DuckDBPyConnection | None] = ContextVar("database", default=None)


@contextmanager
def shared_database(scratch: Path, memory: int = Budget.memory) -> Iterator[None]:
    """Set a run's budget, and let one database serve every `connect`, since it starts slowly."""
    with (
        tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder,
        within(Budget(memory, Path(folder))),
        _start(scratch) as database,
    ):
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
        database.execute(f"use main; drop schema {schema} cascade")


@contextmanager
def _start(scratch: Path | None) -> Iterator[duckdb.DuckDBPyConnection]:
    budget = current_budget()
    with tempfile.TemporaryDirectory(dir=scratch) as spill:
        settings = {
            "memory_limit": f"{budget.database_bytes}B",
            "threads": str(budget.threads),
            # Else it keeps up to 512 MB that it has freed.
            "allocator_bulk_deallocation_flush_threshold": "16MB",
            "allocator_flush_threshold": "16MB",
            "enable_external_file_cache": "false",
            "temp_directory": spill,
            "preserve_insertion_order": "false",
            "autoinstall_known_extensions": "false",
        }
        with duckdb.connect(config=dict(settings)) as database:
            database.execute("set enable_progress_bar = false")
            try:
                yield database
            except duckdb.OutOfMemoryException as error:
                raise KpxError(
                    f"A step does not fit into {budget.memory / 1e9:.3g}GB of memory, or into the "
                    "free space of the disk. Raise --memory, or free some space."
                ) from error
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
