"""Progress bars with a time estimate. They show when the package logs at the level INFO."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_FORMAT = "{desc}: {percentage:3.0f}% of {total:,.0f} {unit} |{bar:20}| {elapsed}, {remaining} left"


@contextmanager
def progress_bar(label: str, total: int, unit: str) -> Iterator[Callable[[float], object]]:
    """Yield a function that takes the amount just done."""
    in_terminal = sys.stderr.isatty()
    with tqdm(
        desc=label,
        # Shares of the total add up with rounding errors, and tqdm drops a bar that overruns.
        total=total * (1 + 1e-9),
        unit=unit,
        bar_format=_FORMAT,
        smoothing=0,
        delay=1,
        mininterval=0.2 if in_terminal else 20,
        miniters=0,
        disable=not logging.getLogger(__name__).isEnabledFor(logging.INFO),
    ) as bar:
        yield bar.update
