"""Everything that the page's script shows, as plain data of bounded size."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.sorting import Columns
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.report.glossary import DESCRIPTIVE, MEANINGS, SCORES
from kpx_spacy.report.methods import without_folders
from kpx_spacy.report.page.lines import Excerpts, LineSample, line_quotas
from kpx_spacy.report.page.sections import Sections
from kpx_spacy.settings import LISTS

MAX_ROWS = 50_000
_SIGNIFICANT_DIGITS = 5
# JSON has no infinity. The script shows this as one.
_INFINITY = 1e308


def page_data(
    results: Results, tables: dict[str, pd.DataFrame], *, with_text: bool
) -> dict[str, Any]:
    """`tables` are the best rows of some lists. Only `with_text` are there concordance lines."""
    methods, corpus = {name: results.run["lists"][name] for name in tables}, results.corpus
    frequencies = {
        name: table["frequency"].to_numpy(np.int64) for name, table in tables.items() if len(table)
    }
    quotas = line_quotas(frequencies, results.run["corpus"]["words"])
    samples = {name: LineSample(frequencies[name], quotas[name]) for name in frequencies}
    passages = Excerpts(corpus)
    sections = Sections(corpus, results.run["settings"]["dispersion_by"])
    counts = {name: np.zeros((len(tables[name]), len(sections)), dtype=int) for name in samples}

    def read(shard: Shard) -> tuple[Shard, dict[str, Columns]]:
        return shard, {
            name: _shown_occurrences(results, name, shard, len(tables[name])) for name in samples
        }

    for shard, occurrences in in_threads(read, corpus):
        section, chosen = sections.of_tokens(shard), {}
        for name, found in occurrences.items():
            cells = (found["rank"] - 1) * len(sections) + section[found["start"]]
            np.add.at(counts[name].reshape(-1), cells, 1)
            chosen[name] = samples[name].choose(found)
        for name, lines in passages.add(shard, chosen).items() if with_text else ():
            samples[name].add(chosen[name]["rank"].to_numpy(), lines)

    lists = [
        {
            "name": name,
            "title": LISTS[name].title,
            "total": method["rows"],
            "measure": method.get("measure"),
            "sees_rest": method.get("measure") == "units",
            "formula": SCORES.get(method.get("measure"), ""),
            "whyEmpty": without_folders(method.get("why_empty", "")),
            "columns": [_column(column) for _, column in tables[name].items() if _has(column)],
            "lines": samples[name].by_row() if with_text and name in samples else [],
            "length": len(tables[name]),
            "spread": _joined(counts[name]) if name in counts else [],
        }
        for name, method in methods.items()
    ]
    return {
        "lang": results.run["lang"],
        "lists": lists,
        "sections": sections.describe(),
        "quotedWords": passages.n_words,
        **(passages.describe() if with_text else {}),
    }


def _shown_occurrences(results: Results, name: str, shard: Shard, n_rows: int) -> Columns:
    found = results.occurrences_by_row(name, shard.number)
    shown = np.flatnonzero(found["rank"] <= n_rows)
    return {column: values.to_numpy()[shown] for column, values in found.items()}


def _has(column: pd.Series) -> bool:
    return bool(column.notna().any())


def _column(column: pd.Series) -> dict[str, Any]:
    name, missing = str(column.name), column.isna().to_numpy()
    if pd.api.types.is_bool_dtype(column):
        kind, values = "text", np.where(column.fillna(False), "yes", "no")
    elif pd.api.types.is_integer_dtype(column):
        kind, values = "count", column.fillna(0).to_numpy(np.int64)
    elif pd.api.types.is_float_dtype(column):
        kind, values = "number", _rounded(column.fillna(0).to_numpy(np.float64))
    else:
        kind, values = "text", column.astype(str).to_numpy()
    return {
        "name": name,
        "kind": kind,
        "meaning": MEANINGS.get(name, ""),
        "scores": name not in DESCRIPTIVE,
        "values": np.where(missing, np.array(None), values.astype(object)).tolist(),
    }


def _rounded(values: np.ndarray) -> np.ndarray:
    values = np.clip(values, -_INFINITY, _INFINITY)
    magnitude = np.floor(np.log10(np.maximum(np.abs(values), 1e-18)))
    scale = 10.0 ** np.maximum(_SIGNIFICANT_DIGITS - 1 - magnitude, 0)
    return np.round(values * scale) / scale


def _joined(counts: np.ndarray) -> list[str]:
    """Each row as "2,,,1": most counts are zero, and those take no room."""
    cells = pa.array(counts.ravel(), mask=counts.ravel() == 0).cast(pa.string()).fill_null("")
    rows = pa.ListArray.from_arrays(np.arange(len(counts) + 1) * counts.shape[1], cells)
    return pc.utf8_rtrim(pc.binary_join(rows, ","), ",").to_pylist()
