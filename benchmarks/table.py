"""The table of `docs/performance.md`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_SIZE = re.compile(r"([\d,.]+) (million )?(?:words|tokens)")


class Row(NamedTuple):
    """One timing, and a peer's for the same work. `engine_seconds` is part of `seconds`."""

    job: str
    input: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    engine_seconds: float | None = None
    note: str = ""


def print_table(rows: Iterable[Row]) -> None:
    print("| Job | Input | Seconds | Words a second | Compared with | Times as fast | Model | |")
    print("| --- | --- | --: | --: | --- | --: | --: | --- |")
    for row in rows:
        size = _SIZE.match(row.input)
        words = float(size[1].replace(",", "")) * (1e6 if size[2] else 1) if size else None
        pace = f"{float(rounded(words / row.seconds)):,.0f}" if words else ""
        ratio = rounded(row.peer_seconds / row.seconds) if row.peer_seconds else ""
        share = f"{row.engine_seconds / row.seconds:.0%}" if row.engine_seconds else ""
        cells = row.job, row.input, rounded(row.seconds), pace, row.peer, ratio, share, row.note
        print("|", " | ".join(cells), "|", flush=True)


def rounded(value: float) -> str:
    """Two digits, or three from 100 up: a rerun differs in the next."""
    digits = 2 if value < 100 else 3
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")
