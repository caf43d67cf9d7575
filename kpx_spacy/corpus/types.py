"""Types (n-grams or frames) with their occurrences on disk, and questions about them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.stored_corpus import StoredCorpus


@dataclass(frozen=True)
class Occurrences:
    """Where types occur in one shard: type `type[i]` covers the tokens `start[i]:end[i]`."""

    shard: Shard
    type: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def __len__(self) -> int:
        return len(self.type)

    def __getitem__(self, chosen: np.ndarray) -> "Occurrences":
        return Occurrences(self.shard, self.type[chosen], self.start[chosen], self.end[chosen])


Feature = Callable[[Occurrences], np.ndarray]
"""One value for each occurrence."""


class Types:
    """Types are numbered from 0, as the rows of `table` are. Occurrences stay in `scratch`."""

    table: pd.DataFrame

    def __init__(self, corpus: StoredCorpus, scratch: Path) -> None:
        self.corpus, self.scratch = corpus, scratch

    def __len__(self) -> int:
        return len(self.table)

    def record(self, found: Occurrences) -> None:
        """Add occurrences."""
        with self._file(found.shard.number).open("ab") as file:
            np.stack([found.type, found.start, found.end], axis=1).astype(np.int32).tofile(file)

    def occurrences(
        self, ids: np.ndarray | None = None, *, with_repeats: bool = False
    ) -> Iterator[Occurrences]:
        """The occurrences of some types in distinct sentences, for every shard in turn."""
        is_wanted = np.zeros(len(self), dtype=bool)
        is_wanted[slice(None) if ids is None else ids] = True
        for shard in self.corpus:
            rows = np.fromfile(self._file(shard.number), dtype=np.int32).reshape(-1, 3)
            rows = rows[is_wanted[rows[:, 0]] & (with_repeats | ~shard.is_repeat[rows[:, 1]])]
            yield Occurrences(shard, *rows.T.astype(np.int64))

    def mean(self, feature: Feature, ids: np.ndarray) -> np.ndarray:
        """A feature's mean over the distinct occurrences of each of `ids`. It may have columns."""
        sums = np.zeros(0)
        for found in self.occurrences(ids):
            values = feature(found).astype(np.float64)
            sums = sums if len(sums) else np.zeros((len(self), *values.shape[1:]))
            np.add.at(sums, found.type, values)
        return (sums[ids].T / self.table["distinct"].to_numpy()[ids]).T

    def tally(
        self, feature: Feature, ids: np.ndarray, *, top: int = 1, with_repeats: bool = False
    ) -> pd.DataFrame:
        """The `top` commonest values of a feature for each of `ids`; ties go to the earliest.

        Columns: `type`, `value`, its count `n`, the `shard`, `start` and `end` of its first
        occurrence, and `variety`, the type's number of different values.
        """

        def rows(found: Occurrences) -> Columns:
            place = found.shard.number << 40 | found.start << 8 | found.end - found.start
            return {"type": found.type, "value": feature(found), "place": place}

        return query(
            f"""with counted as (
                    select type, value, count(*) as n, min(place) as place from rows group by all)
                select type, value, n, count(*) over (partition by type) as variety,
                       place >> 40 as shard, place >> 8 & 4294967295 as start,
                       start + (place & 255) as "end"
                from counted
                qualify row_number() over (partition by type order by n desc, place) <= {top}
                order by type, n desc, place""",
            map(rows, self.occurrences(ids, with_repeats=with_repeats)),
            self.scratch,
        )

    def read(self, places: pd.DataFrame, reader: Callable[[Occurrences], list[str]]) -> pd.Series:
        """Text from the occurrences that `tally` points to, visiting each shard once."""
        texts = pd.Series("", index=places.index, dtype=object)
        for number, rows in places.groupby("shard"):
            columns = (rows[name].to_numpy(np.int64) for name in ("type", "start", "end"))
            texts[rows.index] = reader(Occurrences(self.corpus.shard(int(number)), *columns))
        return texts

    def count_documents(self, ids: np.ndarray) -> np.ndarray:
        """The range of each of `ids`, repeated sentences included."""
        tally = self.tally(lambda found: found.shard.document[found.start], ids, with_repeats=True)
        return tally.set_index("type")["variety"][ids].to_numpy()

    def _file(self, shard_number: int) -> Path:
        return self.scratch / f"occurrences-{shard_number}"
