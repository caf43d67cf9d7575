"""Parquet files with checksums, so that damage shows before anything is computed from them."""

import logging
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.files import written_whole

log = logging.getLogger(__name__)


def write_checked(table: pa.Table, path: Path) -> None:
    with written_whole(path) as draft:
        pq.write_table(table, draft, write_page_checksum=True)


def read_if_intact(path: Path, columns: list[str]) -> pa.Table | None:
    """The table, or None if its file is missing. A damaged file is deleted."""
    try:
        with pa.OSFile(str(path)) as file:
            data = file.read_buffer()
    except FileNotFoundError:
        return None
    # From memory, so that no fault of the file system is taken for damage.
    try:
        table = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True).read()
        return table.select(columns)
    except MemoryError:
        raise
    except pa.ArrowException, OSError, KeyError, UnicodeError:
        log.warning("%s is damaged, and is made again.", path)
        path.unlink()
        return None
