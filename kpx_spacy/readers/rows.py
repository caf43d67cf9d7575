"""The rows of a delimited file or a spreadsheet, as people save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from zipfile import BadZipFile

from kpx_spacy.readers.records import as_text
from kpx_spacy.readers.source import MAX_RECORD_SIZE, BrokenFile, Source, parsing, take_sample
from kpx_spacy.readers.unpacking import check_office_file

DELIMITERS = ",;\t|"
MAX_CELLS = 20_000_000
_EXCEL_HINT = re.compile(r'"?sep=."?\s*')


class Row(NamedTuple):
    """A row that is not empty. `fault` says why its cells could not be told apart."""

    line: int
    cells: list[str]
    fault: str | None = None

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is filled."""
        return max((i + 1 for i, cell in enumerate(self.cells) if cell.strip()), default=0)


def choose_delimiter(source: Source, score: Callable[[list[Row]], tuple[float, ...]]) -> str:
    """The delimiter under which the first rows score highest."""
    preferred = "," if source.suffix == ".csv" else "\t"

    def rank(delimiter: str) -> tuple[object, ...]:
        rows = take_sample(delimited_rows(source.lines(), delimiter))
        return score(rows) if rows else (), delimiter == preferred

    return max(DELIMITERS, key=rank)


def delimited_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))
    unread = iter(lines)
    taken: list[str] = []  # the lines of the present row
    given_back: list[str] = []  # so that an open quotation mark swallows no rows

    def feed() -> Iterator[str]:
        while text := given_back.pop() if given_back else next(unread, ""):
            taken.append(text)
            yield text

    reader = csv.reader(feed(), delimiter=delimiter, strict=True)
    line, width = 1, None
    while True:
        taken.clear()
        try:
            cells, fault = next(reader), None
        except StopIteration:
            return
        except csv.Error:
            cells, fault = [], "a quotation mark is not closed, or not doubled inside a cell"
        # Many tab-separated files quote nothing, so a quotation mark is just text.
        is_literal = delimiter == "\t" and (fault or _are_whole_rows(taken, width))
        if fault or is_literal:
            given_back += reversed(taken[1:])
            del taken[1:]
            reader = csv.reader(feed(), delimiter=delimiter, strict=True)  # it may have ended
        if is_literal:
            cells, fault = taken[0].rstrip("\r\n").split("\t"), None
        is_hint = line == 1 and _EXCEL_HINT.fullmatch(taken[0])
        if fault or (any(map(str.strip, cells)) and not is_hint):
            yield Row(line, cells, fault)
            width = len(cells)
        line += len(taken)


def sheets(source: Source) -> dict[str, list[Row]]:
    """The rows of each visible sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    found = {}
    with source.open_seekable() as stream, parsing("spreadsheet", CalamineError, BadZipFile):
        check_office_file(stream)
        workbook = CalamineWorkbook.from_filelike(stream)
        for sheet in workbook.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                source.log.left_out["hidden sheets"] += 1
                continue
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            last_row, last_column = cells.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > MAX_CELLS:
                raise BrokenFile(
                    f"the sheet {sheet.name!r} spans more than {MAX_CELLS:,} cells; "
                    "clear its stray cells, or save it as CSV"
                )
            values = cells.to_python(skip_empty_area=False)
            rows = (Row(line, list(map(as_text, row))) for line, row in enumerate(values, 1))
            found[sheet.name] = [row for row in rows if row.extent]
    return {name: rows for name, rows in found.items() if rows}


def _are_whole_rows(lines: list[str], width: int | None) -> bool:
    """Whether lines that quotation marks join into one row are each a row like the last."""
    if len(lines) < 2 or "\t" not in lines[0]:
        return False
    n_tabs = width - 1 if width and width > 1 else lines[0].count("\t")
    return all(line.count("\t") == n_tabs for line in lines if line.strip())
