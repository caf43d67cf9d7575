"""Everything that the page's script shows, as plain data of bounded size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.sorting import Columns, taken
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.search.rows import read_occurrences
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.report.methods import side_names, without_folders
from kpx_spacy.report.methods.measures import measure_name, ranked_by
from kpx_spacy.report.page.columns import page_columns, score_formula
from kpx_spacy.report.page.lines import CONTEXT_CHARACTERS, Quotations
from kpx_spacy.report.page.sections import Sections
from kpx_spacy.report.page.slots import StoredSlots
from kpx_spacy.report.page.tallies import FieldTallies, Tally, fields_for_figures
from kpx_spacy.settings import LISTS

MAX_ROWS = 50_000
# The background's lines are for a look at the other side, and get a part of the room.
_BACKGROUND_ROOM = 0.25


def page_data(
    results: Results, tables: dict[str, pd.DataFrame], *, with_text: bool, is_served: bool = False
) -> dict[str, Any]:
    """`tables` are the best rows of some lists. A server has no need of lines or groups."""
    run, corpus = results.run, results.corpus
    filled = {name: table for name, table in tables.items() if len(table)}
    n_rows = {name: len(table) for name, table in filled.items()}
    sections = Sections(corpus, run["settings"]["dispersion_by"])
    spread = Tally(n_rows, len(sections))
    by_field = FieldTallies(results, [] if is_served else fields_for_figures(results), n_rows)
    slots = StoredSlots(results, n_rows)
    quoted = {"corpus": Quotations(corpus, _counts(filled, "frequency"))} if with_text else {}
    for shard, occurrences in _occurrences(results, n_rows, background=False):
        spread.add(sections.of_tokens(shard), occurrences)
        by_field.add(shard, occurrences)
        if with_text:
            quoted["corpus"].add(shard, occurrences, slots.lines_in(shard.number))
    if with_text:
        quoted |= _background_quotations(results, filled)

    def describe(name: str, method: dict[str, Any]) -> dict[str, Any]:
        columns = page_columns(tables[name], method.get("measure"))
        return {
            "name": name,
            "title": LISTS[name].title,
            "total": method["rows"],
            "rankedBy": measure_name(ranked_by(method)),
            "formula": score_formula(ranked_by(method), columns),
            "whyEmpty": without_folders(method.get("why_empty", "")),
            "columns": columns,
            "spread": spread.of_list(name) if name in filled else [],
            "slots": slots.of_list(name, with_text=with_text or is_served),
            "lines": {side: quotations.of_list(name) for side, quotations in quoted.items()},
        }

    return {
        "lang": run["lang"],
        "lists": [describe(name, run["lists"][name]) for name in tables],
        "sections": sections.describe(),
        "comparison": _comparison(run),
        "hasText": with_text,
        "excerpts": {side: quotations.describe() for side, quotations in quoted.items()},
        "context": CONTEXT_CHARACTERS,
        **by_field.describe(),
    }


def _background_quotations(
    results: Results, tables: dict[str, pd.DataFrame]
) -> dict[str, Quotations]:
    tables = {
        name: table
        for name, table in tables.items()
        if results.occurrences_file(name, background=True).exists()
    }
    if not tables:
        return {}
    quotations = Quotations(results.background, _counts(tables, "f2"), _BACKGROUND_ROOM)
    n_rows = {name: len(table) for name, table in tables.items()}
    for shard, occurrences in _occurrences(results, n_rows, background=True):
        quotations.add(shard, occurrences)
    return {"background": quotations}


def _counts(tables: dict[str, pd.DataFrame], column: str) -> dict[str, np.ndarray]:
    return {name: table[column].fillna(0).to_numpy(np.int64) for name, table in tables.items()}


def _occurrences(
    results: Results, n_rows: dict[str, int], *, background: bool
) -> Iterator[tuple[Shard, dict[str, Columns]]]:
    """Each shard, with the occurrences of the first rows of some lists."""

    def of_list(name: str, shard: Shard) -> Columns:
        path = results.occurrences_file(name, background=background)
        found = read_occurrences(path, shard.number)
        return taken(found, np.flatnonzero(found["rank"] <= n_rows[name]))

    def read(shard: Shard) -> tuple[Shard, dict[str, Columns]]:
        return shard, {name: of_list(name, shard) for name in n_rows}

    return in_threads(read, results.background if background else results.corpus)


def _comparison(run: dict[str, Any]) -> dict[str, Any] | None:
    if not run["background"]:
        return None
    corpus, background = side_names(run)
    return {"corpus": corpus, "background": background, "hasTexts": bool(run["background_shards"])}
