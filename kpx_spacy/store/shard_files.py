"""The Parquet files of a shard."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.errors import KpxError

CODED_COLUMNS = ["text", "lemma", "pos", "entity"]


def read_tokens(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """Parquet holds the strings coded already, and they stay so."""
    return read_stored(path, columns, coded=CODED_COLUMNS)


def read_stored(
    path: Path, columns: Sequence[str] | None = None, coded: Sequence[str] | None = None
) -> pa.Table:
    try:
        with pq.ParquetFile(path, read_dictionary=coded, page_checksum_verification=True) as file:
            return file.read(columns, use_threads=False)
    except (OSError, pa.ArrowInvalid) as error:
        raise KpxError(f"{path} is damaged. Run `kpx rank` again: it mends the store.") from error
