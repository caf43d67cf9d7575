"""The keys that reach a minimum count, among more candidates than fit in memory."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from kpx_spacy.compute.budget import current_budget
from kpx_spacy.compute.sorting import Columns, Groups, grouped, joined
from kpx_spacy.corpus.tokens.shard import Shard

# Its row in the table of types, and what a ranking holds about it at the worst moment.
_BYTES_PER_TYPE = 80


def count_keys(keys: np.ndarray, is_repeat: np.ndarray) -> Columns:
    """Each `key` of a shard's sorted ones, its `frequency`, and that in `distinct` sentences."""
    alike = Groups(keys)
    frequency = alike.sizes.astype(np.int32)
    distinct = frequency.copy()
    repeats = np.searchsorted(alike.first, np.flatnonzero(is_repeat), side="right") - 1
    np.subtract.at(distinct, repeats, np.int32(1))
    return {"key": keys[alike.first], "frequency": frequency, "distinct": distinct}


def frequent_keys(
    count: Callable[[Shard], Columns],
    shards: Iterable[Shard],
    min_count: int,
    scratch: Path,
    *,
    n_known: int,
) -> Columns:
    """The sum of `count_keys` over the shards, where `distinct` reaches `min_count`.

    If the counts have the column `wanted`, some shard must also want the key. `n_known` other
    types take up memory already.
    """

    def add_up(rows: Columns) -> Columns:
        alike = Groups(rows["key"])
        sums = {name: alike.sum(rows[name]) for name in ("frequency", "distinct")}
        is_wanted = alike.sum(rows["wanted"]) > 0 if "wanted" in rows else True
        kept = np.flatnonzero((sums["distinct"] >= min_count) & is_wanted)
        counts = {name: values[kept].astype(np.int32) for name, values in sums.items()}
        return {"key": rows["key"][alike.first[kept]], **counts}

    budget, parts = current_budget(), []
    for part in grouped(count, shards, add_up, scratch):
        n_known += len(part["key"])
        # Once they do not fit they are only counted, for the message.
        if budget.has_room(n_known * _BYTES_PER_TYPE):
            parts.append(part)
    budget.check_room(
        n_known * _BYTES_PER_TYPE,
        f"The {n_known:,} types found so far with a count of {min_count} or more",
        "count fewer with a higher --min-count or a lower --max-words",
    )
    return joined(parts)
