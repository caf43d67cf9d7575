"""CSV, TSV and spreadsheets with a document in each row."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from statistics import fmean, multimode

from kpx_spacy.readers.records import Record, documents_from_records, field_key, names_text
from kpx_spacy.readers.rows import Row, choose_delimiter, delimited_rows, sheets
from kpx_spacy.readers.source import Source, take_sample
from kpx_spacy.text.documents import Document

_MAX_TITLE_ROWS = 20
_USUAL_LABEL = re.compile(
    "id|no|nr|name|title|titel|date|datum|year|jahr|time|timestamp|author|autor|speaker|user|label"
    "|category|topic|region|country|source|file|filename|url|participant|respondent"
)
_FIGURES = re.compile(r"[\d.,:/ -]+")
_NOT_A_LABEL = re.compile(r"[\d.,:/ -]+|(\S+\s+){2,}\S+[.!][\"”“]?", re.DOTALL)


def read(source: Source) -> Iterator[Document]:
    if source.is_workbook:
        return documents_from_records(source, _workbook_records(source))
    delimiter = choose_delimiter(source, lambda rows: _regularity(source, rows))
    rows = delimited_rows(source.lines(), delimiter)
    return documents_from_records(source, _records(source, rows))


def _regularity(source: Source, rows: list[Row]) -> tuple[float, ...]:
    start = _first_row(source, rows)
    width = len(rows[start].cells)
    share = fmean(len(row.cells) == width for row in rows[start:])
    is_table = width > 1 and share > 0.6
    has_labels = is_table and _are_labels(rows[start])
    return _is_named_header(source, rows[start]), has_labels, is_table, share, width


def _workbook_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Every sheet that names a text column, or else the largest."""
    found = sheets(source)
    chosen = [
        name
        for name, rows in found.items()
        if _is_named_header(source, rows[_first_row(source, take_sample(iter(rows)))])
    ] or sorted(found, key=lambda name: sum(len("".join(row.cells)) for row in found[name]))[-1:]
    for name, rows in found.items():
        if name not in chosen:
            source.pass_over(f"its sheet {name!r}, which names no text column")
            continue
        sheet = {"sheet": name} if len(chosen) > 1 else {}
        for line, record in _records(source, rows):
            yield line, {**sheet, **record}


def _records(source: Source, rows: Iterable[Row]) -> Iterator[tuple[int, Record]]:
    rows = iter(rows)
    sample = take_sample(rows)
    if not sample:
        return
    start = _first_row(source, sample)
    first = sample[start]
    source.log.left_out["title rows"] += start
    has_header = _is_named_header(source, first) or _heads(source, first, sample[start + 1 :])
    names = _column_names(first.cells if has_header else [""] * len(first.cells))
    least = first.extent
    for row in chain(sample[start:], rows):
        if row.fault:
            source.report_broken(row.line, row.fault)
        elif len(row.cells) < least or any(map(str.strip, row.cells[len(names) :])):
            source.report_broken(
                row.line,
                f"the row has {len(row.cells)} cells, not {len(names)}; "
                "text that holds a separator or a line break needs quotation marks around it",
            )
        elif has_header and row.cells == first.cells:
            continue  # the header, which files that were joined together repeat
        elif source.is_decoded("".join(row.cells), row.line):
            yield row.line, dict(zip(names, row.cells, strict=False))


def _first_row(source: Source, rows: list[Row]) -> int:
    """Where the table starts, below any title: at its header, if it has one."""
    top = rows[:_MAX_TITLE_ROWS]
    named = [i for i, row in enumerate(top) if _is_named_header(source, row)]
    if named:
        return max(named, key=lambda i: top[i].extent)
    width = max(multimode(row.extent for row in rows))
    first_full = next((i for i, row in enumerate(top) if row.extent >= width), 0)
    # A row above it that is nearly as full is not a title.
    while first_full and sum(map(bool, top[first_full - 1].cells)) > max(2, width / 2):
        first_full -= 1
    return first_full


def _is_named_header(source: Source, row: Row) -> bool:
    wanted = source.options.text_column
    if not any(len(cell) < 1000 and names_text(cell, wanted) for cell in row.cells):
        return False
    return wanted is not None or row.line == 1 or _are_labels(row)


def _heads(source: Source, first: Row, below: list[Row]) -> bool:
    """Whether a first row that names no text column is a header, by how it differs from others."""
    if not _are_labels(first):
        return False
    rows = [row.cells for row in below if len(row.cells) == len(first.cells)]
    columns = list(zip(first.cells, *(row for row in rows if row != first.cells), strict=True))
    if any(_is_label(top, it) for top, *it in columns):
        return True
    is_data = any(top.strip() and _is_like(top, it) for top, *it in columns)
    if is_data:
        source.log.choices["Took the first row as a document, since it is like the others"] += 1
    return not is_data


def _is_label(top: str, values: list[str]) -> bool:
    heads_figures = top.strip() and values and all(map(_FIGURES.fullmatch, values))
    return bool(heads_figures or _USUAL_LABEL.fullmatch(field_key(top)))


def _is_like(top: str, values: list[str]) -> bool:
    """Whether a cell is one of the values, an id like theirs, or prose like theirs."""
    if re.sub(r"\d+", "0", top) in {re.sub(r"\d+", "0", value) for value in values}:
        return True
    # A survey's question heads its answers, unless the rows are questions too.
    if top.rstrip().endswith(("?", ":")) and top[:1].isupper():
        return 2 * sum(value.rstrip().endswith("?") for value in values) > len(values)
    has_no_spaces = len(top) >= 8 and unicodedata.east_asian_width(top[0]) == "W"
    shortest = min(map(len, filter(None, values)), default=0)
    return (len(top.split()) >= 3 or has_no_spaces) and 3 * len(top) >= shortest


def _are_labels(row: Row) -> bool:
    cells = filter(None, map(str.strip, row.cells))
    return not row.fault and not any(len(c) >= 120 or _NOT_A_LABEL.fullmatch(c) for c in cells)


def _column_names(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        names.append(f"{name} {number}" if name in names else name)
    return names
