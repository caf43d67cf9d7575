"""Progress with a time estimate. It shows when the package logs at the level INFO."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_BAR = "{desc}: {percentage:3.0f}% of {total:,.0f} {unit} |{bar:20}| {elapsed}, {remaining} left"
_COUNTER = "{desc}: {n:,.0f} {unit} | {elapsed}"
_SILENT_SECONDS, _SECONDS_BETWEEN_LINES = 1, 20

log = logging.getLogger(__name__)


@contextmanager
def progress_bar(label: str, total: int | None, unit: str) -> Iterator[Callable[[float], object]]:
    """Yield a function that takes the amount just done."""
    layout = _COUNTER if total is None else _BAR
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        with tqdm(
            desc=label,
            # Shares of the total add up with rounding errors, and tqdm drops a bar that overruns.
            total=total and total * (1 + 1e-9),
            unit=unit,
            bar_format=layout,
            smoothing=0,
            delay=_SILENT_SECONDS,
            mininterval=0.2,
            miniters=0,
        ) as bar:
            yield bar.update
        return

    # A log file gets whole lines, and the last one once.
    done = 0.0
    start = shown = time.monotonic()

    def show(n: float) -> None:
        elapsed = time.monotonic() - start
        log.info(
            "%s", tqdm.format_meter(n, total, elapsed, None, label, False, unit, bar_format=layout)
        )

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        is_unfinished = total is None or done < total * 0.995
        if is_unfinished and time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            show(done)

    yield advance
    if time.monotonic() - start >= _SILENT_SECONDS and total != 0:
        show(total or done)
