"""What links documents or concepts: citation contexts, and the edges of a knowledge graph."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.reader import CorpusReader
from kpx_spacy.readers.records import field_key
from kpx_spacy.readers.rows import Row, choose_delimiter, delimited_rows, sheets
from kpx_spacy.readers.source import BrokenFile, Source, take_sample

_PAPER_COLUMNS = ("citing", "cited", "citingid", "citedid")
_EDGE_COLUMNS = [("source", "target"), ("subject", "object"), ("head", "tail"), ("from", "to")]


def read_citations(path: Path | str) -> Iterator[tuple[set[str], str]]:
    """Each context, after the ids of the documents that cite or are cited in it."""
    for record in CorpusReader(path, text_column="context"):
        ids = {value for name, value in record.meta.items() if field_key(name) in _PAPER_COLUMNS}
        if not ids:
            raise KpxError(
                f"{path}: the context {str(record.content)[:40]!r} belongs to no document. Give "
                'it an id in the column "cited" or "citing".'
            )
        yield ids, str(record.content)


def read_edges(path: Path | str) -> Iterator[tuple[str, str]]:
    """The names at both ends of each link. A table of two columns needs no header."""
    with single_file(path, "give the table of links") as source:
        rows = _rows(source)
        sample = take_sample(rows)
        start, columns = _layout(sample)
        for row in chain(sample[start:], rows):
            if row.fault:
                raise BrokenFile(row.fault, row.line)
            source.require_decoded("".join(row.cells), row.line)
            left, right = (row.cells[n].strip() if n < len(row.cells) else "" for n in columns)
            if left and right:
                yield left, right


def _rows(source: Source) -> Iterator[Row]:
    if source.is_workbook:
        largest: list[Row] = max(sheets(source).values(), key=len, default=[])
        return iter(largest)

    def fit(rows: list[Row]) -> tuple[bool, int]:
        return any(map(_named_columns, rows)), sum(row.extent == 2 for row in rows)

    return delimited_rows(source.lines(), choose_delimiter(source, fit))


def _layout(sample: list[Row]) -> tuple[int, tuple[int, int]]:
    """The first row of links, and their two columns."""
    for place, row in enumerate(sample):
        if columns := _named_columns(row):
            return place + 1, columns
    if max((row.extent for row in sample), default=0) != 2:
        raise BrokenFile(
            'it is no table with a link in each row; head its columns "source" and "target"'
        )
    return 0, (0, 1)


def _named_columns(row: Row) -> tuple[int, int] | None:
    keys = list(map(field_key, row.cells))
    found = ((keys.index(a), keys.index(b)) for a, b in _EDGE_COLUMNS if a in keys and b in keys)
    return next(found, None)
