"""Tables on standard output. They are tab-separated, but a terminal gets its lines aligned."""

import sys
from collections.abc import Iterable
from itertools import cycle

import pandas as pd
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from kpx_spacy.report.controls import without_controls
from kpx_spacy.store.tsv import tsv_lines

_DOCUMENT_CELLS = 20


def print_tsv(tables: Iterable[pd.DataFrame]) -> None:
    """The parts of one table, under one header."""
    for number, table in enumerate(tables):
        if not number:
            sys.stdout.buffer.write(tsv_lines(pd.DataFrame([table.columns])))
        texts = table.select_dtypes(["object", "str"])
        safe = {name: _plain(column) for name, column in texts.items()}
        sys.stdout.buffer.write(tsv_lines(table.assign(**safe)))
        sys.stdout.buffer.flush()


def _plain(column: pd.Series) -> pd.Series:
    return column.map({text: without_controls(text) for text in column.unique()})


def print_lines(tables: Iterable[pd.DataFrame]) -> int:
    """Print one line for each row, and return how many there were.

    Where the rows have `parts`, a match's members stand out from its gaps.
    """
    n_lines = 0
    for table in tables:
        fields = table[["document", "left", "match", "right"]].itertuples(index=False)
        lines = [[without_controls(field) for field in line] for line in fields]
        parts = table["parts"].tolist() if "parts" in table else [[line[2]] for line in lines]
        if not sys.stdout.isatty():
            for line, own in zip(lines, parts, strict=True):
                if len(own) > 1:
                    marked = (part if n % 2 else f"[{part}]" for n, part in enumerate(own))
                    line[2] = without_controls("".join(marked))
            sys.stdout.buffer.write(tsv_lines(pd.DataFrame(lines)))
            sys.stdout.buffer.flush()
        elif lines:
            _print_aligned(lines, parts)
        n_lines += len(lines)
    return n_lines


def _print_aligned(lines: list[list[str]], parts: list[list[str]]) -> None:
    console = Console(highlight=False)
    id_cells = min(_DOCUMENT_CELLS, max(cell_len(line[0]) for line in lines))
    match_cells = max(cell_len(line[2]) for line in lines)
    side = max(10, (console.width - id_cells - match_cells - 4) // 2)
    for (document, left, _, right), own in zip(lines, parts, strict=True):
        line = Text.assemble(
            (_last_cells(document, id_cells), "dim"),
            f"  {_last_cells(left, side)} ",
            *zip(map(without_controls, own), cycle(["bold cyan", ""])),
            f" {set_cell_size(right, side).rstrip()}",
        )
        console.print(line, soft_wrap=True)


def _last_cells(text: str, cells: int) -> str:
    while cell_len(text) > cells:
        text = text[1:]
    return " " * (cells - cell_len(text)) + text
