"""Index arithmetic that NumPy lacks."""

from collections.abc import Iterable

import numpy as np


def concatenated_ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every index of every range, and beside each the number of the range that it comes from."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(owners)) + (starts - running_total(lengths)[:-1])[owners], owners


def running_total(values: np.ndarray | list[int]) -> np.ndarray:
    """Cumulative sums after a leading zero, so that `total[b] - total[a]` sums `values[a:b]`."""
    total = np.zeros(len(values) + 1, dtype=np.int64)
    np.cumsum(values, dtype=np.int64, out=total[1:])
    return total


def any_between(flags: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Whether `flags[start:end]` holds a true value, for each range."""
    total = running_total(flags)
    return total[ends] > total[starts]


def find_sorted(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The index of each key in a sorted array, or -1 where it is absent."""
    if not len(sorted_keys):
        return np.full(np.shape(keys), -1)
    places = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places, -1)


def covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Whether each of `size` indices lies in one of the ranges, which may overlap."""
    opened, closed = (np.bincount(edges, minlength=size + 1) for edges in (starts, ends))
    return np.cumsum(opened - closed)[:size] > 0


def best_without_overlap(
    first: np.ndarray, length: np.ndarray, scores: np.ndarray, threshold: float
) -> np.ndarray:
    """The indices of the spans that are taken when the best go first, best first."""
    passing = np.flatnonzero(scores >= threshold)
    passing = passing[np.argsort(-scores[passing], kind="stable")]
    is_taken, chosen = bytearray(int((first + length).max(initial=0))), []
    for index, start, size in np.c_[passing, first[passing], length[passing]].tolist():
        if not any(is_taken[start : start + size]):
            is_taken[start : start + size] = b"\1" * size
            chosen.append(index)
    return np.array(chosen, dtype=np.int64)


def numbered(values: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """The different strings in the order of their first use, and each one's index among them."""
    values = list(values)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    codes = np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
    return np.array(list(numbers), dtype=object), codes
