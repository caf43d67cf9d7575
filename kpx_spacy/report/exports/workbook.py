"""An xlsx workbook in which text is stored as text, so that it is never a formula or a date."""

import logging
import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from kpx_spacy.errors import KpxError
from kpx_spacy.report import methods
from kpx_spacy.report.exports.chosen import Chosen
from kpx_spacy.report.exports.entries import glossary_entries
from kpx_spacy.report.glossary import MEANINGS
from kpx_spacy.settings import LISTS

_SHEET_ROWS = 1_048_575
_TEXT_WIDTH = 36
_CUT_SHORT = -2  # what XlsxWriter returns for over 32,767 characters
# A fixed date, so that the same results give the same bytes.
_CREATED = datetime(2000, 1, 1)

log = logging.getLogger(__name__)


def write_workbook(chosen: Chosen, path: Path) -> None:
    results = chosen.results
    if chosen.accepted:
        tables = {"Glossary": glossary_entries(chosen)}
    else:
        tables = {LISTS[name].title: table for name, table in chosen.tables.items()}
    columns = dict.fromkeys(name for table in tables.values() for name in table.columns)
    if not chosen.accepted and len(results.duplicates):
        tables["Duplicates"] = results.duplicates.head(_SHEET_ROWS)
    if any(len(table) > _SHEET_ROWS for table in tables.values()):
        raise KpxError(f"A sheet holds {_SHEET_ROWS:,} rows. Export fewer with --top.")
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as workbook:
        workbook.set_properties({"created": _CREATED})
        for title, table in tables.items():
            _add_table(workbook, title, table)
        run = results.run
        facts = [
            ("Methods", methods.methods_paragraph(results)),
            *(("Reading", note) for note in methods.reading_notes(run)),
            *methods.settings_given(run).items(),
            *((name, MEANINGS[name]) for name in columns if name in MEANINGS),
        ]
        sheet = workbook.add_worksheet("Methods")
        sheet.set_column(0, 0, 24, workbook.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 100, workbook.add_format({"text_wrap": True, "valign": "top"}))
        for row, fact in enumerate(facts):
            _write_row(sheet, row, fact)


def _add_table(workbook: Workbook, title: str, table: pd.DataFrame) -> None:
    sheet = workbook.add_worksheet(title)
    # The format "@" keeps a cell text even after the user has edited it.
    as_text = workbook.add_format({"num_format": "@"})
    bold = workbook.add_format({"bold": True})
    for place, (name, column) in enumerate(table.items()):
        if pd.api.types.is_numeric_dtype(column):
            sheet.set_column(place, place, max(10, len(str(name)) + 4))
        else:
            sheet.set_column(place, place, _TEXT_WIDTH, as_text)
        sheet.write_string(0, place, name, bold)
    cells = table.astype(object).where(table.notna(), None)
    for row, values in enumerate(cells.itertuples(index=False), start=1):
        _write_row(sheet, row, values)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)


def _write_row(sheet: Worksheet, row: int, values: Sequence[object]) -> None:
    for place, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(row, place, value)
        elif isinstance(value, int | float) and math.isfinite(value):
            sheet.write_number(row, place, value)
        elif value not in (None, "") and sheet.write_string(row, place, str(value)) == _CUT_SHORT:
            log.warning(
                "Row %d of the sheet %s has a text that is cut short to fit a cell of Excel. "
                "The .tsv file has all of it.",
                row + 1,
                sheet.name,
            )
