"""How a run shares out its memory, and the threads that it can afford."""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import pyarrow as pa

from kpx_spacy.errors import KpxError
from kpx_spacy.settings import PROCESS_BYTES, RankSettings

# Of what the libraries leave, this much is for the rows in hand. Tables of types get the rest.
_WORKING_SHARE = 0.4
_THREAD_BYTES = 300_000_000
_BYTES_PER_ROW = 250
_LEAST_ROWS, _MOST_ROWS = 250_000, 2_000_000
_LEAST_DATABASE_BYTES = 200_000_000
_LARGEST_REUSED_BLOCK = 31 * 2**20


@dataclass(frozen=True)
class Budget:
    """The bytes that the process may hold, and a folder for what does not fit."""

    memory: int = RankSettings().memory_bytes
    scratch: Path | None = None

    @property
    def threads(self) -> int:
        """Arrow's count of the cores heeds the process's affinity and `OMP_NUM_THREADS`."""
        return max(1, min(pa.cpu_count(), self._working // _THREAD_BYTES))

    @property
    def rows(self) -> int:
        """How many rows a thread groups at once."""
        return min(max(self._working // self.threads // _BYTES_PER_ROW, _LEAST_ROWS), _MOST_ROWS)

    @property
    def database_bytes(self) -> int:
        """DuckDB uses a good deal more than its limit, which covers only its buffers."""
        return max(self._working // 2, _LEAST_DATABASE_BYTES)

    def has_room(self, n_bytes: int) -> bool:
        """For tables that cannot be kept on disk."""
        return _budget_for(n_bytes) <= self.memory

    def check_room(self, n_bytes: int, what: str, remedy: str) -> None:
        if (needed := _budget_for(n_bytes)) > self.memory:
            raise KpxError(
                f"{what} need at least {ceil(needed / 1e8) / 10:g}GB of memory, and the budget is "
                f"{self.memory / 1e9:.3g}GB. Raise --memory, or {remedy}. The tokens are stored, "
                "so the next run starts from them."
            )

    @property
    def _working(self) -> int:
        return int(_WORKING_SHARE * (self.memory - PROCESS_BYTES))


def _budget_for(table_bytes: int) -> float:
    return PROCESS_BYTES + table_bytes / (1 - _WORKING_SHARE)


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current_budget() -> Budget:
    return _current.get() or Budget()


@contextmanager
def within(budget: Budget) -> Iterator[None]:
    if budget.threads == 1:
        # glibc maps fresh pages for each large array until it has seen a larger one freed. From
        # then on it keeps more for reuse, which with a heap for each thread would be too much.
        np.empty(_LARGEST_REUSED_BLOCK, dtype=np.uint8)
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result]:
    """Like `map`, by default on all the cores of the budget, and never far ahead of its reader."""
    if (threads := threads or current_budget().threads) == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    release_unused_memory()


def release_unused_memory() -> None:
    """Allocators keep what each thread has freed for that thread, which adds up."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def for_each[Item](work: Callable[[Item], None], items: Iterable[Item]) -> None:
    deque(in_threads(work, items), maxlen=0)
