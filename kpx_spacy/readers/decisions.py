"""`decisions.tsv`, as it is written by hand or saved by a spreadsheet."""

import re
from pathlib import Path

from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.rows import Row, choose_delimiter, delimited_rows
from kpx_spacy.readers.source import BrokenFile
from kpx_spacy.settings import LISTS
from kpx_spacy.store.decisions import COLUMNS, Decision, DecisionTable
from kpx_spacy.store.tsv import unescaped

_VERDICTS = {
    "": "",
    **dict.fromkeys(["accept", "accepted", "yes", "y"], "accept"),
    **dict.fromkeys(["reject", "rejected", "no", "n"], "reject"),
}


def read_decisions(path: Path) -> DecisionTable:
    """A file that is missing holds none. One that is unclear is an error, and never half read."""
    if not path.exists():
        return DecisionTable()
    with single_file(path, "it must be a table") as source:
        delimiter = choose_delimiter(source, lambda rows: (_start(rows) is not None,))
        rows = list(delimited_rows(source.lines(), delimiter))
        for row in rows:
            if row.fault:
                raise BrokenFile(row.fault, row.line)
            source.require_decoded("".join(row.cells), row.line)
        return _table(rows) if rows else DecisionTable()


def _table(rows: list[Row]) -> DecisionTable:
    if (start := _start(rows)) is None:
        raise BrokenFile(f"it has no header with the columns {', '.join(COLUMNS)}, between tabs")
    header = rows[start - 1].cells if start else list(COLUMNS)
    names = list(map(_column_name, header))
    own = {name: names.index(name) for name in COLUMNS if name in names}
    width = max(row.extent for row in rows[max(start - 1, 0) :])
    others = [place for place in range(width) if place not in own.values()]

    def line(row: Row) -> Decision:
        cells = [unescaped(cell.strip()) for cell in row.cells] + [""] * len(header)
        given = {name: cells[own[name]] if name in own else "" for name in COLUMNS}
        return _checked(Decision(**given, others=tuple(_cells(row.cells, others))), row.line)

    # Files that were joined together repeat their header.
    body = (row for row in rows[start:] if not _is_header(row))
    titles = [row.cells for row in rows[: max(start - 1, 0)]]
    return DecisionTable(list(map(line, body)), _cells(header, others), titles)


def _checked(line: Decision, number: int) -> Decision:
    if line.list and _list_name(line.list) not in LISTS:
        raise BrokenFile(
            f"{line.list!r} is no list; write one of {', '.join(LISTS)}, and a tab after it", number
        )
    if not line.phrase:
        raise BrokenFile("the phrase is missing", number)
    if line.decision.lower() not in _VERDICTS:
        raise BrokenFile(
            f"{line.decision!r} is no decision; write accept or reject, or leave it empty", number
        )
    return line._replace(list=_list_name(line.list), decision=_VERDICTS[line.decision.lower()])


def _start(rows: list[Row]) -> int | None:
    """The first row below the header. Without a header, the columns have the usual order."""
    for place, row in enumerate(rows):
        if _is_header(row):
            return place + 1
    return 0 if rows[0].extent > 2 and _list_name(rows[0].cells[0]) in LISTS else None


def _is_header(row: Row) -> bool:
    return {"phrase", "decision"} <= set(map(_column_name, row.cells))


def _column_name(cell: str) -> str:
    return cell.strip().lstrip("\ufeff").lower().removesuffix("s")


def _list_name(cell: str) -> str:
    """From "Key phrases", "keyphrase" or "keyphrases.tsv"."""
    name = re.sub(r"[\s_-]|\.tsv$", "", cell.lower())
    return name and name.removesuffix("s") + "s"


def _cells(cells: list[str], places: list[int]) -> list[str]:
    return [unescaped(cells[place]) if place < len(cells) else "" for place in places]
