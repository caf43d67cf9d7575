"""Counting the values that a feature takes, in the rows of `Types.gathered`."""

from typing import NamedTuple

import numpy as np

from kpx_spacy.compute.sorting import Columns, Groups, sort_order, taken


def pack_places(shard_number: int, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Short spans as numbers that sort in the order of the corpus."""
    return shard_number << 40 | start << 8 | end - start


def unpack_places(places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start = places >> 8 & 0xFFFFFFFF
    return places >> 40, start, start + (places & 0xFF)


def count_values(rows: Columns) -> Columns:
    """A row for each `value` of each type `key`, with its count `n` and its first `place`."""
    rows = _add_up_neighbours({name: rows[name] for name in ("key", "value", "n", "place")})
    order = sort_order(rows["value"])
    return _add_up_neighbours(taken(rows, order[sort_order(rows["key"][order])]))


def commonest(rows: Columns, top: int) -> Columns:
    """The `top` commonest values of each type; ties go to the earliest.

    Columns: `type`, the value's count `n` and first `place`, and the type's number of different
    values, `variety`.
    """
    values = count_values(rows)
    types = Groups(values["key"])
    variety, order = types.spread(types.sizes), np.arange(len(values["key"]))
    vary = np.flatnonzero(variety > 1)
    ranked = vary
    for criterion in (values["place"], values["n"].max(initial=0) - values["n"], values["key"]):
        ranked = ranked[sort_order(criterion[ranked])]
    order[vary] = ranked
    columns = {"type": values["key"], "n": values["n"], "place": values["place"]}
    return taken(columns | {"variety": variety}, order[types.places() < top])


class DocumentCounts(NamedTuple):
    """The type `ids[item[i]]` occurs `n[i]` times in `document[i]`."""

    ids: np.ndarray
    item: np.ndarray
    document: np.ndarray
    n: np.ndarray

    @property
    def range(self) -> np.ndarray:
        return np.bincount(self.item, minlength=len(self.ids))


def count_by_document(rows: Columns) -> DocumentCounts:
    """From rows with the feature `document`."""
    pairs = Groups(rows["key"], rows["document"])
    key = rows["key"][pairs.first]
    types = Groups(key)
    ids, item = key[types.first].astype(np.int64), types.spread(np.arange(len(types.first)))
    return DocumentCounts(ids, item, rows["document"][pairs.first], pairs.sum(rows["n"]))


def _add_up_neighbours(rows: Columns) -> Columns:
    alike = Groups(rows["key"], rows["value"])
    return taken(rows, alike.first) | {"n": alike.sum(rows["n"])}
