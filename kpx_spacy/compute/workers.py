"""Running tasks in this process or in several.

A worker only computes. Its results come back in order, and the main process alone writes to the
store, so that neither a dead worker nor one that outlives the run can harm it.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.settings import PROCESS_BYTES

# About twice what it takes to start a process.
_SECONDS_ALONE = 5
_TASKS_WORTH_A_START = 8

Setup = Callable[[int], Callable[[Any], Any]]
"""From a worker's number to the function that does its tasks. It runs once in each worker."""
Tasks = Iterable[tuple[Any, Any]]
"""Pairs of a note, which stays in this process, and a task."""
TaskResults = Generator[tuple[Any, Any]]
"""Each task's note and its result."""
Spread = Callable[[Setup, Tasks], TaskResults]

_work: Callable[[Any], Any]


def here(setup: Setup, tasks: Tasks) -> TaskResults:
    yield from _in_turn(setup(0), tasks)


def _in_turn(work: Callable[[Any], Any], tasks: Tasks) -> TaskResults:
    for note, task in tasks:
        yield note, work(task)


def on_cores(setup: Setup, tasks: Tasks, *, at_most: int) -> TaskResults:
    """Begin here, and go on in a process for each core once the job proves long."""
    stream, work, seconds = iter(tasks), setup(0), 0.0
    for note, task in stream:
        start = time.perf_counter()
        result = work(task)
        seconds += time.perf_counter() - start
        yield note, result
        if seconds >= _SECONDS_ALONE:
            break
    ahead = list(islice(stream, _TASKS_WORTH_A_START))
    size = min(at_most, _count_cores()) if len(ahead) == _TASKS_WORTH_A_START else 1
    if size < 2:
        yield from _in_turn(work, chain(ahead, stream))
        return
    del work
    with closing(Processes(setup, size, threads=1)) as processes:
        yield from processes.map(chain(ahead, stream))


def on_cores_within(memory: int, each: int = PROCESS_BYTES) -> Spread:
    """A worker's share of the memory holds a process that tokenises and one that parses."""
    return partial(on_cores, at_most=(memory - PROCESS_BYTES) // each)


def _count_cores() -> int:
    import loky

    return loky.cpu_count()


class Processes:
    """Started with the first task. Unlike `multiprocessing`, loky runs no script a second time."""

    def __init__(self, setup: Setup, size: int, *, threads: int) -> None:
        import loky

        self._size = size
        numbers = loky.backend.get_context("loky").SimpleQueue()
        for number in range(size):
            numbers.put(number)
        limits = ("OMP", "MKL", "OPENBLAS", "RAYON")
        self._pool = loky.ProcessPoolExecutor(
            size,
            initializer=_start,
            initargs=(setup, numbers, os.getpid()),
            # loky would take a second model for a leak, and replace the process.
            env={f"{name}_NUM_THREADS": str(threads) for name in limits}
            | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"},
        )

    def map(self, tasks: Tasks) -> TaskResults:
        pending: deque[tuple[Any, Any]] = deque()
        try:
            for note, task in tasks:
                pending.append((note, self._pool.submit(_run, task)))
                while pending and (len(pending) > 3 * self._size or pending[0][1].done()):
                    note, future = pending.popleft()
                    yield note, future.result()
            for note, future in pending:
                yield note, future.result()
        except BrokenExecutor as error:
            raise KpxError(
                "A worker process died, perhaps for lack of memory. Run the same command again, "
                "if need be with fewer devices or a lower --memory: it resumes."
            ) from error

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _start(setup: Setup, numbers: Any, parent: int) -> None:
    global _work
    # Ctrl-C reaches every process of a terminal. The main one then ends the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _work = setup(numbers.get())


def _end_with(parent: int) -> None:
    """After `kill -9` nobody tells a worker to let go of its device."""
    if sys.platform == "win32":
        # There a dead parent keeps its id. loky gives the worker a handle to it, only there.
        multiprocessing.parent_process().join()
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
