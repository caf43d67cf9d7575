"""Arrays that are worked out once for a shard, however many passes go over it."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from kpx_spacy.corpus.tokens.strings import as_arrays, from_arrays


class Memo:
    """With a folder, its arrays outlast it, and the next one maps them from there."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._arrays: dict[str, np.ndarray] = {}

    def get(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if name not in self._arrays:
            values = self._stored(self._folder / name, compute) if self._folder else compute()
            values.flags.writeable = False
            self._arrays[name] = values
        return self._arrays[name]

    def strings(self, name: str, compute: Callable[[], pa.Array]) -> pa.Array:
        arrays = cache(lambda: as_arrays(compute()))
        starts = self.get(f"{name}-starts", lambda: arrays()[0])
        return from_arrays(starts, self.get(f"{name}-letters", lambda: arrays()[1]))

    def _stored(self, path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if path.exists():
            # Windows cannot delete a mapped file, and an array may outlive its run.
            return np.asarray(np.load(path, mmap_mode=None if sys.platform == "win32" else "r"))
        values, draft = compute(), path.with_name(f"{path.name}-{threading.get_ident()}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            np.save(file, values)
        draft.replace(path)
        return values
