"""The table of `docs/performance.md`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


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
    print("| Job | Input | Seconds | Beside | Times as fast | Time / engine's | |")
    print("| --- | --- | --: | --- | --: | --: | --- |")
    for row in rows:
        ratio = rounded(row.peer_seconds / row.seconds) if row.peer_seconds else ""
        overhead = f"{row.seconds / row.engine_seconds:.2f}" if row.engine_seconds else ""
        cells = row.job, row.input, rounded(row.seconds), row.peer, ratio, overhead, row.note
        print("|", " | ".join(cells), "|", flush=True)


def rounded(value: float) -> str:
    """Two digits, or three from 100 up: a rerun differs in the next."""
    digits = 2 if value < 100 else 3
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")
