"""Gold lists and stop lists: one phrase a line, or a table of phrases."""

from collections import Counter
from pathlib import Path

from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.rows import Row, choose_delimiter, delimited_rows, sheets
from kpx_spacy.readers.source import BrokenFile, Source

_HEADERS = {"phrase", "keyphrase", "key phrase", "keyword", "term", "idiom", "expression", "mwe"}
_MAX_TITLE_ROWS = 2
_TEXT_SUFFIXES = ("", ".txt", ".lst", ".csv", ".tsv", ".tab", ".ann")


def read_phrase_list(path: Path | str, *, encoding: str | None = None) -> list[str]:
    """The column under a header such as "phrase" or "term", else the first column."""
    with single_file(path, "give the file that lists the phrases", encoding) as source:
        return _phrases(source, _rows(source))


def _rows(source: Source) -> list[Row]:
    if source.is_workbook:
        return max(sheets(source).values(), key=len, default=[])
    if source.suffix not in _TEXT_SUFFIXES:
        raise BrokenFile("not a list of phrases; save it as .txt, .tsv, .csv or a spreadsheet")
    # In a plain list, commas belong to the phrases.
    is_table = source.suffix in (".csv", ".tsv")
    delimiter = choose_delimiter(source, _tabularity) if is_table else "\t"
    return list(delimited_rows(source.lines(), delimiter))


def _tabularity(rows: list[Row]) -> tuple[float, ...]:
    """Best is a delimiter that gives most rows the same columns; next, one that splits no row."""
    widths = Counter(len(row.cells) for row in rows)
    width, n_rows = widths.most_common(1)[0]
    return n_rows / len(rows) if width > 1 and 2 * n_rows > len(rows) else 0, -max(widths)


def _phrases(source: Source, rows: list[Row]) -> list[str]:
    start, column = _find_header(rows)
    phrases = []
    for row in rows[start:]:
        if row.fault:
            raise BrokenFile(row.fault, row.line)
        if phrase := _cell(row, column):
            source.require_decoded(phrase, row.line)
            phrases.append(phrase)
    return phrases


def _find_header(rows: list[Row]) -> tuple[int, int]:
    """The first row and the column of the phrases."""
    for index, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        for column, name in enumerate(cell.strip() for cell in row.cells):
            if name.lower().removesuffix("s") not in _HEADERS or _is_entry(rows, index):
                continue
            # "Term" is no header in a column that labels each phrase as a term or a name.
            if column == 0 or sum(_cell(other, column) == name for other in rows) == 1:
                return index + 1, column
        if row.extent > 1 and row.extent >= rows[-1].extent:
            break  # A full row is no title.
    return 0, 0


def _is_entry(rows: list[Row], index: int) -> bool:
    """Whether a word such as "expression" is one of a plain list's phrases, and no header."""
    if index == 0 or rows[index].extent > 1 or rows[index].line > rows[index - 1].line + 1:
        return False
    if _cell(rows[0], 0)[:1].islower():  # No title begins so.
        return True
    if not any(_cell(row, 0)[:1].islower() for row in rows[index + 1 :]):
        raise BrokenFile(
            f"{_cell(rows[index], 0)!r} could be a phrase, or a header under a title; "
            'make the header "phrase" the first line',
            rows[index].line,
        )
    return False


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""
