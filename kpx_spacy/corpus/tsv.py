"""The `.tsv` files, written so that Excel, R and pandas all read them correctly."""

from pathlib import Path

import numpy as np
import pandas as pd

# Excel takes a file without the byte-order mark for the local code page.
_ENCODING = "utf-8-sig"
_TEXT_COLUMNS = ("phrase", "forms", "parts", "fillers")
_FORMULA = r"'*[=+\-@]"


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    escaped = {
        name: column.mask(column.str.match(_FORMULA, na=False), "'" + column)
        for name, column in table.select_dtypes(["object", "string"]).astype("string").items()
    }
    # R takes "True" for text.
    truths = {
        name: column.map({True: "TRUE", False: "FALSE"})
        for name, column in table.select_dtypes("bool").items()
    }
    numbers = {name: _numbers(column) for name, column in table.select_dtypes("float").items()}
    table.assign(**escaped, **truths, **numbers).to_csv(
        path, sep="\t", index=False, encoding=_ENCODING, lineterminator="\n"
    )


def _numbers(column: pd.Series) -> np.ndarray:
    """Most values recur, and each is formatted once. A missing one has the code -1."""
    codes, values = pd.factorize(column)
    return np.array([*map(_number, values.tolist()), ""], dtype=object)[codes]


def _number(value: float) -> str:
    """Seven digits, but a count stays exact, however large."""
    return f"{value:.0f}" if 1e7 <= abs(value) < 1e15 else f"{value:.7g}"


def read_tsv(path: str | Path) -> pd.DataFrame:
    """One of our tables, with its text as it stands in the corpus ("null" and "007" included)."""
    table = pd.read_csv(
        path,
        sep="\t",
        encoding=_ENCODING,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    for name in table.columns.intersection(_TEXT_COLUMNS):
        table[name] = table[name].fillna("").str.replace(f"^'(?={_FORMULA})", "", regex=True)
    return table
