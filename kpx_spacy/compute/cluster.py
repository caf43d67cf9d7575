"""Running tasks on a Ray cluster, with Ray Data. Tasks and results travel through Ray alone."""

import logging
import pickle
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

import numpy as np

from kpx_spacy import __version__
from kpx_spacy.compute.workers import Setup, TaskResults, Tasks
from kpx_spacy.errors import KpxError

# A Dataset cannot be fed while it runs, so tasks go in waves that bound our memory.
_WAVE_BYTES, _WAVE_TASKS = 250_000_000, 5_000
_CONNECT_SECONDS = 10


# In a Ray process: its latest setup and the function made from it, which may hold a model.
_current: dict[str, Callable[[Any], Any]] = {}


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Join a running cluster. A caller who has joined one already stays in it."""
    if find_spec("ray") is None:
        if sys.version_info >= (3, 15):
            raise KpxError(
                "--ray needs Ray, which has no build for Python 3.15 yet. Use Python 3.14, or "
                "leave out --ray: --device cuda:0,cuda:1 uses several GPUs without it."
            )
        raise KpxError('--ray needs Ray. In the checkout, run `pip install ".[ray]"`.')
    import ray

    if ray.is_initialized():
        yield Cluster()
        return
    try:
        if address != "auto":  # Ray itself would try for many minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, OverflowError) as error:
        raise KpxError(
            f"Cannot join a Ray cluster at {address}. Start one with `ray start --head`, and give "
            f"the address that it prints. ({error})"
        ) from None
    try:
        yield Cluster()
    finally:
        ray.shutdown()


class Cluster:
    def __init__(self) -> None:
        self._shared: dict[Setup, tuple[str, Any]] = {}

    def count(self, resource: str) -> int:
        import ray

        return int(ray.cluster_resources().get(resource, 0))

    def call[Result](self, function: Callable[[], Result], *, on_gpus: bool) -> Result:
        """Ask a process like those that `map` would use."""
        import ray

        if on_gpus and not self.count("GPU"):  # Ray would wait for one to join.
            raise KpxError("The Ray cluster has no GPU. Add a node with one, or use --device cpu.")
        remote: Any = ray.remote(num_gpus=int(on_gpus))(_attempt)
        return _unwrapped(ray.get(remote.remote(function)))

    def map(self, setup: Setup, tasks: Tasks, *, on_gpus: bool = False) -> TaskResults:
        import ray.data

        if setup not in self._shared:
            self._shared[setup] = uuid4().hex, ray.put((setup, _versions()))
        context = ray.data.DataContext.get_current().copy()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        # Ray keeps a CPU's process from wave to wave. A GPU belongs to a process only as an actor.
        pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=max(self.count("GPU"), 1))
        how = {"fn": _Actor, "compute": pool, "num_gpus": 1} if on_gpus else {"fn": _run}
        for notes, rows in _waves(tasks):
            with ray.data.DataContext.current(context):
                wave = ray.data.from_items(rows, override_num_blocks=len(rows))
                dataset = wave.map_batches(**how, fn_args=self._shared[setup], batch_size=1)
            for note, row in zip(notes, dataset.iter_rows(), strict=True):
                yield note, _unwrapped(pickle.loads(row["result"]))


def _waves(tasks: Tasks) -> Iterator[tuple[list[Any], list[dict[str, bytes]]]]:
    notes, rows, size = [], [], 0
    for note, task in tasks:
        notes.append(note)
        rows.append({"task": pickle.dumps(task)})
        size += len(rows[-1]["task"])
        if size >= _WAVE_BYTES or len(rows) == _WAVE_TASKS:
            yield notes, rows
            notes, rows, size = [], [], 0
    if rows:
        yield notes, rows


def _run(batch: dict[str, np.ndarray], key: str, shared: Any) -> dict[str, np.ndarray]:
    import ray

    def work() -> Any:
        if key not in _current:
            _current.clear()
            setup, versions = ray.get(shared)
            if versions != _versions():
                raise KpxError(f"A Ray node has {_versions()}. Install {versions} on every node.")
            _current[key] = setup(0)
        return _current[key](pickle.loads(batch["task"][0]))

    return {"result": np.array([pickle.dumps(_attempt(work))], dtype=object)}


class _Actor:
    __call__ = staticmethod(_run)


def _versions() -> str:
    return f"kpx_spacy {__version__} and spaCy {version('spacy')}"


def _attempt[Result](function: Callable[[], Result]) -> Result | KpxError:
    """Ray would bury a message for the user in tracebacks."""
    try:
        return function()
    except KpxError as error:
        return error


def _unwrapped[Result](result: Result | KpxError) -> Result:
    if isinstance(result, KpxError):
        raise KpxError(f"On Ray: {result}")
    return result
