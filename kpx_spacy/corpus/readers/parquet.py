"""Parquet, with a document in each row."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.readers.records import Record, documents_from_records
from kpx_spacy.corpus.readers.source import Source, parsing


def read(source: Source) -> Iterator[Document]:
    return documents_from_records(source, enumerate(_rows(source), 1))


def _rows(source: Source) -> Iterator[Record]:
    with source.open_seekable() as stream, parsing("Parquet file", pyarrow.ArrowException):
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        for batch in file.iter_batches(batch_size=256, use_threads=False):
            yield from batch.to_pylist()
