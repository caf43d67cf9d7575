"""How often the page's rows occur in each section or group of the corpus."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpx_spacy.compute.sorting import Columns
from kpx_spacy.corpus.columns.groups import Grouping
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.measures.rates import rate_interval

_MOST_FIELDS = 8
_MOST_GROUPS = 300
_MOST_ROWS = 5_000
_MOST_CELLS = 100_000  # for one field of one list
# Each field takes a pass over all documents' metadata.
_MOST_VALUES_READ = 500_000


class Tally:
    """A count for each of `n_bins` and each of the first rows of some lists."""

    def __init__(self, n_rows: dict[str, int], n_bins: int) -> None:
        self.counts = {name: np.zeros((n, n_bins), dtype=int) for name, n in n_rows.items()}

    def add(self, bin_of_token: np.ndarray, occurrences: dict[str, Columns]) -> None:
        for name, found in occurrences.items():
            counts = self.counts[name]
            own = np.flatnonzero(found["rank"] <= len(counts))
            cells = (found["rank"][own] - 1) * counts.shape[1] + bin_of_token[found["start"][own]]
            np.add.at(counts.reshape(-1), cells, 1)

    def of_list(self, name: str) -> list[str]:
        """Each row as "2,,,1": most counts are zero, and those take no room."""
        counts = self.counts[name]
        cells = pa.array(counts.ravel(), mask=counts.ravel() == 0).cast(pa.string()).fill_null("")
        rows = pa.ListArray.from_arrays(np.arange(len(counts) + 1) * counts.shape[1], cells)
        return pc.utf8_rtrim(pc.binary_join(rows, ","), ",").to_pylist()


class FieldTallies:
    """The best rows by each of some fields, for figures in a page that has no server."""

    def __init__(self, results: Results, fields: list[str], n_rows: dict[str, int]) -> None:
        self._fields: dict[str, tuple[Grouping, Tally]] = {}
        for field in fields[: _MOST_VALUES_READ // results.run["corpus"]["documents"]]:
            grouping = results.grouping(field)
            if 2 <= len(grouping.names) <= _MOST_GROUPS and len(self._fields) < _MOST_FIELDS:
                most = min(_MOST_ROWS, _MOST_CELLS // len(grouping.names))
                sizes = {name: min(n, most) for name, n in n_rows.items()}
                self._fields[field] = grouping, Tally(sizes, len(grouping.names))

    def add(self, shard: Shard, occurrences: dict[str, Columns]) -> None:
        for grouping, tally in self._fields.values():
            tally.add(grouping.of_document[shard.document], occurrences)

    def describe(self) -> dict[str, Any]:
        """`intervals` has the two ends for each count that occurs."""
        groups = [
            {
                "field": field,
                "names": grouping.names,
                "words": grouping.words.tolist(),
                "counts": {name: tally.of_list(name) for name in tally.counts},
            }
            for field, (grouping, tally) in self._fields.items()
        ]
        cells = (c.ravel() for _, tally in self._fields.values() for c in tally.counts.values())
        counts = np.unique(np.concatenate([[0], *cells]))
        ends = np.stack(rate_interval(counts, 1), axis=1).round(5)
        return {
            "groups": groups,
            "intervals": dict(zip(counts.tolist(), ends.tolist(), strict=True)),
        }


def fields_for_figures(results: Results) -> list[str]:
    """Time comes first, and what names single documents last."""
    last = {"folder": 1, "id": 2, "file": 3}
    return sorted(results.fields(), key=lambda name: (name.lower() != "year", last.get(name, 0)))
