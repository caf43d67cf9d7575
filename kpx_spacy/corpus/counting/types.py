"""Types (n-grams or frames) with their occurrences on disk, and questions about them."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.budget import current_budget, in_threads
from kpx_spacy.compute.sorting import Columns, Groups, grouped, joined, sort_order
from kpx_spacy.corpus.counting.tallies import commonest, count_values, pack_places, unpack_places
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.text.spans import Spans

_STORED = ("type", "start", "end")


@dataclass(frozen=True)
class Occurrences(Spans[Shard]):
    """Where types occur in one shard: span `i` is of the type `type[i]`."""

    _: KW_ONLY
    type: np.ndarray

    @property
    def shard(self) -> Shard:
        return self.text


Feature = Callable[[Occurrences], np.ndarray]
"""One value for each occurrence. Several threads may call it at once."""


def document(found: Occurrences) -> np.ndarray:
    return found.shard.document[found.start]


class Types:
    """Types are numbered from 0, as the rows of `table` are.

    Their occurrences stay in `scratch`, in the order of type and then of the text.
    """

    table: pd.DataFrame

    def __init__(self, corpus: StoredCorpus) -> None:
        self.corpus, self.scratch = corpus, Path(tempfile.mkdtemp(dir=current_budget().scratch))
        self.has_members = False
        weakref.finalize(self, shutil.rmtree, self.scratch, ignore_errors=True)

    def __len__(self) -> int:
        return len(self.table)

    def elsewhere(self, corpus: StoredCorpus) -> Types:
        """The same numbers, for occurrences in another corpus."""
        there = Types(corpus)
        there.table = pd.DataFrame(index=range(len(self)))
        return there

    def record(self, found: Occurrences) -> None:
        """Add occurrences, in order. All have `members`, or none."""
        columns = {name: getattr(found, name).astype(np.int32) for name in _STORED}
        if found.members is not None:
            columns["members"], self.has_members = found.members.astype(np.int64), True
        for name, values in columns.items():
            with self._file(found.shard, name).open("ab") as file:
                file.write(values.data)

    def occurrences(
        self, ids: np.ndarray | None = None, *, with_repeats: bool = False
    ) -> Iterator[Occurrences]:
        """The occurrences of some types in distinct sentences, for every shard in turn."""
        return map(self.finder(ids, with_repeats=with_repeats), self.corpus)

    def finder(
        self, ids: np.ndarray | None, *, with_repeats: bool = False
    ) -> Callable[[Shard], Occurrences]:
        """`occurrences` as a function of the shard, for threads."""
        is_wanted = np.zeros(len(self), dtype=bool)
        is_wanted[slice(None) if ids is None else ids] = True

        def find(shard: Shard) -> Occurrences:
            stored = [np.fromfile(self._file(shard, name), dtype=np.int32) for name in _STORED]
            is_chosen = is_wanted.take(stored[0])
            if not with_repeats and len(shard.repeats):
                is_chosen &= ~shard.is_repeat.take(stored[1])
            rows = np.flatnonzero(is_chosen)
            type_, start, end = (values[rows].astype(np.int64) for values in stored)
            members = None
            if self.has_members:
                members = np.fromfile(self._file(shard, "members"), dtype=np.int64)[rows]
            return Occurrences(shard, start, end, members=members, type=type_)

        return find

    def finder_elsewhere(self) -> Callable[[Shard], Occurrences]:
        """A function that finds the types in any shard of the same lexicon, in any order."""
        raise NotImplementedError

    def add(self, n_types: int) -> np.ndarray:
        """Make room for more types, whose occurrences can then be recorded. Returns their ids."""
        self.table = self.table.reindex(range(len(self) + n_types), fill_value=0)
        return np.arange(len(self) - n_types, len(self))

    def mean(self, feature: Feature, ids: np.ndarray, *, threads: bool = True) -> np.ndarray:
        """A feature's mean over the distinct occurrences of each of `ids`. It may have columns."""
        find = self.finder(ids)

        def add_up(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
            found = find(shard)
            values, types = feature(found), Groups(found.type)
            if values.dtype == bool and values.ndim == 1:
                return found.type[types.first], types.sum(values)
            return found.type[types.first], np.add.reduceat(values, types.first, dtype=np.float64)

        sums = np.zeros(0)
        for types, own in in_threads(add_up, self.corpus) if threads else map(add_up, self.corpus):
            sums = sums if len(sums) else np.zeros((len(self), *own.shape[1:]))
            sums[types] += own
        sums = sums[ids]
        np.divide(sums.T, self.table["distinct"].to_numpy()[ids], out=sums.T)
        return sums

    def gathered[Result](
        self,
        features: Mapping[str, Feature],
        ids: np.ndarray,
        reduce: Callable[[Columns], Result],
        *,
        with_repeats: bool = False,
    ) -> Iterator[Result]:
        """`reduce` of the occurrences of `ids`, for one range of types after another.

        A row stands for `n` occurrences in a row of the type `key` that agree in the `features`.
        `place` is that of the first.
        """
        find = self.finder(ids, with_repeats=with_repeats)

        def rows(shard: Shard) -> Columns:
            found = find(shard)
            values = {name: feature(found) for name, feature in features.items()}
            alike = Groups(found.type, *values.values())
            first = found[alike.first]
            return {name: column[alike.first] for name, column in values.items()} | {
                "key": first.type.astype(np.int32),
                "n": alike.sizes.astype(np.int32),
                "place": pack_places(shard.number, first.start, first.end),
            }

        return grouped(rows, self.corpus, reduce, self.scratch)

    def tally(
        self, feature: Feature, ids: np.ndarray, *, top: int = 1, with_repeats: bool = False
    ) -> pd.DataFrame:
        """The `top` commonest values of a feature for each of `ids`. See `tallies.commonest`."""
        parts = self.gathered(
            {"value": feature}, ids, lambda rows: commonest(rows, top), with_repeats=with_repeats
        )
        return pd.DataFrame(joined(parts), copy=False)

    def sum_over_values(
        self, feature: Feature, ids: np.ndarray, term: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """For each of `ids`, the sum of `term` of the count of each of a feature's values."""

        def add_up(rows: Columns) -> tuple[np.ndarray, np.ndarray]:
            values = count_values(rows)
            types = Groups(values["key"])
            return values["key"][types.first], types.sum(term(values["n"]))

        sums = np.zeros(len(self), dtype=np.int64)
        for types, own in self.gathered({"value": feature}, ids, add_up):
            sums[types] = own
        return sums[ids]

    def variety(self, feature: Feature, ids: np.ndarray) -> np.ndarray:
        """The number of different values that a feature has for each of `ids`."""
        return self.sum_over_values(feature, ids, np.ones_like)

    def read(
        self, places: Columns | pd.DataFrame, reader: Callable[[Occurrences], pa.Array]
    ) -> pa.Array:
        """Text from the occurrences that a tally points to, visiting each shard once."""
        number, start, end = unpack_places(np.asarray(places["place"]))
        types, order = np.asarray(places["type"]), sort_order(number)
        texts = [
            reader(Occurrences(shard, start[rows], end[rows], type=types[rows]))
            for rows in np.split(order, Groups(number[order]).first)[1:]
            for shard in [self.corpus.shard(number[rows[0]].item())]
        ]
        return pa.concat_arrays(texts or [pa.array([], pa.string())]).take(sort_order(order))

    def _put_aside(self, shard: Shard, *arrays: np.ndarray) -> None:
        """A shard's candidates, until it is known which of them are frequent."""
        with self._file(shard, "candidates").open("wb") as file:
            for array in arrays:
                np.save(file, array)

    def _take_back(self, shard: Shard) -> list[np.ndarray]:
        path, arrays = self._file(shard, "candidates"), []
        with path.open("rb") as file:
            while file.peek(1):
                arrays.append(np.load(file))
        path.unlink()
        return arrays

    def _file(self, shard: Shard, column: str) -> Path:
        return self.scratch / f"{column}-{shard.number}"
