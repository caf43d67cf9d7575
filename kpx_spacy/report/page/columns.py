"""A list's columns as the page's script takes them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.report.glossary import DESCRIPTIVE, MEANINGS, SCORES

_SIGNIFICANT_DIGITS = 5
# JSON has no infinity. The script shows this as one.
_INFINITY = 1e308
# With any other measure, a column `phraseness` beside `keyness` holds the shape heuristic.
_WITH_PHRASENESS = ("ngram", "ngram-add-delta", "ngram-llr", "thesis-ideal", "thesis-simplified")


def page_columns(table: pd.DataFrame, measure: str | None) -> list[dict[str, Any]]:
    if {"keyness", "phraseness"} <= set(table) and measure not in _WITH_PHRASENESS:
        table = table.drop(columns="shape", errors="ignore").rename(columns={"phraseness": "shape"})
    return [_column(column) for _, column in table.items() if column.notna().any()]


def score_formula(measure: str, columns: list[dict[str, Any]]) -> str:
    """Empty for a list that lacks one of its factors, as that of an earlier version may."""
    formula = SCORES.get(measure, "")
    factors = MEANINGS.keys() & set(re.findall(r"\w+", formula))
    return formula if factors <= {column["name"] for column in columns} else ""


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
