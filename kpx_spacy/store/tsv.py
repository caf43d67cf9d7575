"""The `.tsv` files, written so that Excel, R and pandas all read them correctly."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# Excel takes a file without the byte-order mark for the local code page.
_ENCODING = "utf-8-sig"
_TEXT_COLUMNS = ("phrase", "forms", "parts", "fillers")
_FORMULA = r"['\s]*[=+\-@]"
_ROWS_AT_ONCE = 50_000


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    rows = pa.Table.from_pandas(table, preserve_index=False)
    _write(rows.column_names, map(_lines, rows.to_batches(_ROWS_AT_ONCE)), path)


def copy_as_tsv(parquet: Path, path: Path, mapped: Callable = map) -> None:
    """The same for a stored table of any length. `mapped` may spread the work over threads."""
    with pq.ParquetFile(parquet) as file:
        _write(file.schema_arrow.names, mapped(_lines, read_batches(file)), path)


def tsv_lines(table: pd.DataFrame) -> bytes:
    """The rows alone, with cells as safe as a file's. For tables that go to standard output."""
    rows = pa.Table.from_pandas(table, preserve_index=False)
    return b"".join(map(_lines, rows.to_batches(_ROWS_AT_ONCE)))


def write_cells(rows: Iterable[Iterable[str]], path: Path, separator: str = "\t") -> None:
    """The same for rows of text, which may differ in length."""
    with path.open("w", encoding=_ENCODING, newline="") as file:
        safe = ([re.sub(f"^(?={_FORMULA})", "'", cell) for cell in row] for row in rows)
        csv.writer(file, delimiter=separator).writerows(safe)


def unescaped(cell: str) -> str:
    """Without the apostrophe that kept it from running as a formula."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)


def read_batches(
    file: pq.ParquetFile, columns: list[str] | None = None
) -> Iterable[pa.RecordBatch]:
    """Arrow's own `iter_batches` holds on to what it has read."""
    for group in range(file.num_row_groups):
        yield from file.read_row_group(group, columns).to_batches(_ROWS_AT_ONCE)


def _write(names: list[str], lines: Iterable[pa.Buffer], path: Path) -> None:
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8 + "\t".join(names).encode() + b"\n")
        file.writelines(lines)


def _lines(rows: pa.RecordBatch) -> pa.Buffer:
    cells = [_cells(column).fill_null("") for column in rows.columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
    lines = pc.binary_join_element_wise(*cells, "\t")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "TRUE", "FALSE")  # R takes "True" for text.
    if pa.types.is_floating(column.type):
        # Most values recur, and each is formatted once.
        coded = column.dictionary_encode()
        return _numbers(coded.dictionary.to_numpy()).take(coded.indices)
    if pa.types.is_integer(column.type):
        return column.cast(pa.string())
    text = pc.replace_substring_regex(column.cast(pa.string()), f"^{_FORMULA}", r"'\0")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, r'["\t\r\n]'), quoted, text)


def _numbers(values: np.ndarray) -> pa.Array:
    """Seven digits, but a count stays exact, however large."""
    size = np.abs(values)
    forms = np.where((size >= 1e7) & (size < 1e15), b"%.0f ", b"%.7g ")
    return pa.array((forms.tobytes().decode() % tuple(values.tolist())).split(), pa.string())


def read_tsv(path: str | Path) -> pd.DataFrame:
    """One of our tables, with its text as it stands in the corpus ("null" and "007" included)."""
    table = pd.read_csv(
        path,
        sep="\t",
        encoding=_ENCODING,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    for name in table.columns.intersection(_TEXT_COLUMNS):
        table[name] = table[name].fillna("").map(unescaped)
    return table
