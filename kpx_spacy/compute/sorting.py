"""Grouping more rows than fit in memory: each shard sorts its own, and they merge by key range."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kpx_spacy.compute.budget import current_budget, in_threads

Columns = dict[str, np.ndarray]

_SAMPLES_PER_PART = 4096


def sort_order(keys: np.ndarray) -> np.ndarray:
    """The stable `argsort` of whole numbers from 0 up.

    NumPy sorts values several times as fast as indices, so each index rides in its key's low bits.
    """
    if not len(keys):
        return np.empty(0, dtype=np.int64)
    packed = (keys - keys.min()).astype(np.uint64, copy=False)
    index_bits = len(keys).bit_length()
    lost_bits = max(int(packed.max()).bit_length() + index_bits - 64, 0)
    packed >>= lost_bits
    packed <<= index_bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= (1 << index_bits) - 1
    order = packed.view(np.int64)
    if lost_bits:
        nearly = keys[order]
        if (nearly[1:] < nearly[:-1]).any():
            return order[np.argsort(nearly, kind="stable")]
    return order


def taken(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def by_key(columns: Columns) -> Columns:
    """Sorted by the column `key`. Equal keys keep their order."""
    return taken(columns, sort_order(columns["key"]))


def joined(parts: Iterable[Columns]) -> Columns:
    """One or more sets of columns, end to end. They are emptied, so that nothing is held twice."""
    parts = list(parts)
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


class Groups:
    """The stretches of neighbouring rows that agree in all of some columns."""

    def __init__(self, *columns: np.ndarray) -> None:
        self._n_rows = len(columns[0])
        opens = np.zeros(self._n_rows, dtype=bool)
        opens[:1] = True
        for values in columns:
            opens[1:] |= values[1:] != values[:-1]
        self.first = np.flatnonzero(opens)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.first, append=self._n_rows)

    def sum(self, counts: np.ndarray) -> np.ndarray:
        """Each group's total of whole numbers. With small groups `reduceat` is much slower."""
        totals = np.zeros(self._n_rows + 1, dtype=np.int64)
        np.cumsum(counts, out=totals[1:])
        return np.diff(totals[self.first], append=totals[-1])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each group's value, for each of its rows."""
        return np.repeat(values, self.sizes)

    def places(self) -> np.ndarray:
        """Each row's place in its group, from 0."""
        return np.arange(self._n_rows) - self.spread(self.first)


class _Run(NamedTuple):
    """One item's rows in a file, column after column, and a sample of their keys."""

    path: Path
    n_rows: int
    dtypes: dict[str, np.dtype]
    sample: np.ndarray

    def cuts(self, pivots: np.ndarray) -> np.ndarray:
        if not self.n_rows:
            return np.zeros(len(pivots) + 2, dtype=np.int64)
        keys = np.memmap(self.path, self.dtypes["key"], "r", shape=self.n_rows)
        return np.concatenate([[0], np.searchsorted(keys, pivots), [self.n_rows]])

    def read(self, start: int, end: int) -> Columns:
        columns, offset = {}, 0
        with self.path.open("rb", buffering=0) as file:
            for name, dtype in self.dtypes.items():
                file.seek(offset + start * dtype.itemsize)
                columns[name] = np.frombuffer(file.read((end - start) * dtype.itemsize), dtype)
                offset += self.n_rows * dtype.itemsize
        return columns


def grouped[Item, Result](
    rows: Callable[[Item], Columns],
    items: Iterable[Item],
    reduce: Callable[[Columns], Result],
    scratch: Path | None,
) -> Iterator[Result]:
    """`reduce` of the rows of one or more items, for one range of keys after another.

    `rows` gives an item's rows sorted by their column `key`. `reduce` gets them sorted too, with
    all rows of a key together and in the order of the items. It is called at least once.
    """
    folder, n_rows = Path(tempfile.mkdtemp(dir=scratch)), current_budget().rows
    step = max(n_rows // _SAMPLES_PER_PART, 1)

    def write(numbered: tuple[int, Item]) -> _Run:
        path, columns = folder / str(numbered[0]), rows(numbered[1])
        keys = columns["key"]
        columns = {"key": keys} | columns
        with path.open("wb") as file:
            for values in columns.values():
                file.write(np.ascontiguousarray(values).data)
        dtypes = {name: values.dtype for name, values in columns.items()}
        return _Run(path, len(keys), dtypes, keys[::step].copy())

    def merge(part: int) -> Result:
        pieces = (run.read(*own[part : part + 2]) for run, own in zip(runs, cuts, strict=True))
        return reduce(next(pieces) if len(runs) == 1 else by_key(joined(pieces)))

    try:
        runs = list(in_threads(write, enumerate(items)))
        sample = np.sort(np.concatenate([run.sample for run in runs]))
        pivots = np.unique(sample[:: n_rows // step])[1:]
        cuts = [run.cuts(pivots).tolist() for run in runs]
        yield from in_threads(merge, range(len(pivots) + 1))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
