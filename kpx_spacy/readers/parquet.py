"""Parquet, with a document in each row."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from kpx_spacy.readers.records import Record, documents_from_records
from kpx_spacy.readers.source import Source, parsing
from kpx_spacy.readers.unpacking import check_expansion, size_of
from kpx_spacy.text.documents import Document


def read(source: Source) -> Iterator[Document]:
    return documents_from_records(source, enumerate(_rows(source), 1))


def _rows(source: Source) -> Iterator[Record]:
    with source.open_seekable() as stream, parsing("Parquet file", pyarrow.ArrowException):
        packed, unpacked = size_of(stream), 0
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_expansion(packed, sum(group.total_byte_size for group in groups))
        # A value that is stored once can stand in any number of rows.
        for batch in file.iter_batches(batch_size=32, use_threads=False):
            unpacked += sum(map(_size, batch.columns))
            check_expansion(packed, unpacked)
            yield from batch.to_pylist()


def _size(column: pyarrow.Array) -> int:
    is_coded = isinstance(column, pyarrow.DictionaryArray)
    return (column.dictionary_decode() if is_coded else column).nbytes
