"""Which occurrences of a type the model sees, and their mean probabilities."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.scoring.probing import CorpusProber, Requests
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.measures.phraseness import mean_probability
from kpx_spacy.mlm.evidence import Layout

ALL = np.iinfo(np.int32).max

Layouts = Callable[[Occurrences], Iterator[tuple[Layout, np.ndarray]]]
"""Sorts occurrences into groups that are probed alike: each a layout, and which ones it is for."""


def by_length(layout: Callable[[int], Layout]) -> Layouts:
    def groups(found: Occurrences) -> Iterator[tuple[Layout, np.ndarray]]:
        lengths = found.length
        return ((layout(length), lengths == length) for length in np.unique(lengths).tolist())

    return groups


class Sampling(NamedTuple):
    """A model, and the user's settings for the contexts that it sees."""

    prober: CorpusProber
    seed: int
    max_contexts: int | str


def draws(found: Occurrences, seed: int) -> np.ndarray:
    """A type's contexts are those with the lowest draws.

    A sentence draws the same for all types, so that they share windows. Cost grows with a
    sentence's length, so short ones are favoured.
    """
    shard = found.shard
    sentence = shard.sentence[found.start]
    uniform = (mix(shard.sentence_spellings[sentence], seed) + 1.0) / 2.0**64
    place = found.start - shard.sentence_bounds[sentence]
    length = np.maximum(np.diff(shard.sentence_bounds)[sentence], 12)
    return -np.log(uniform) * length**2.0 * (1 + place * 1e-9)


class TypeEvidence:
    """Mean log-probabilities of types over seeded samples of their contexts.

    `contexts` says how many stand behind each type. A larger sample holds the smaller ones, and
    no sample depends on what is stored.
    """

    def __init__(self, types: Types, sampling: Sampling, layouts: Layouts) -> None:
        self._types, self._layouts = types, layouts
        self._prober, self._seed = sampling.prober, sampling.seed
        self._distinct = types.table["distinct"].to_numpy()
        self._sample_sizes = np.zeros(len(types), dtype=np.int64)
        self.contexts = np.zeros(len(types), dtype=np.int64)
        self._means = np.empty((len(types), 0))

    def columns(self, width: int) -> np.ndarray:
        """A row for each type, as wide as its layout; NaN for a type without evidence."""
        if (lacking := width - self._means.shape[1]) > 0:
            self._means = np.pad(self._means, [(0, 0), (0, lacking)], constant_values=np.nan)
        return self._means[:, :width]

    def raise_to(self, ids: np.ndarray, size: int | np.ndarray, label: str) -> bool:
        """Give `ids` up to `size` contexts each, and say whether any gained some."""
        wanted = self._sample_sizes.copy()
        wanted[ids] = np.maximum(wanted[ids], np.minimum(size, self._distinct[ids]))
        growing = np.flatnonzero(wanted > self._sample_sizes)
        if not len(growing):
            return False
        self._sample_sizes = wanted
        self.contexts[growing] = 0
        last_draw = self._last_draws(growing)

        def drawn() -> Iterator[tuple[Shard, Requests, list[np.ndarray]]]:
            for found in self._types.occurrences(growing):
                if len(found := found[draws(found, self._seed) <= last_draw[found.type]]):
                    groups = [(layout, found[chosen]) for layout, chosen in self._layouts(found)]
                    requests = [(layout, group.start) for layout, group in groups]
                    yield found.shard, requests, [group.type for _, group in groups]

        total = int(wanted[growing].sum())
        self._prober.score_missing((each[:2] for each in drawn()), label, total)
        for shard, requests, types in drawn():
            for own_ids, rows in zip(types, self._prober.evidence(shard, requests), strict=True):
                is_usable = np.isfinite(rows).all(axis=1)
                self._merge(own_ids[is_usable], rows[is_usable])
        return True

    def _last_draws(self, ids: np.ndarray) -> np.ndarray:
        def rows(found: Occurrences) -> Columns:
            sizes = self._sample_sizes[found.type]
            return {"type": found.type, "draw": draws(found, self._seed), "size": sizes}

        last_draw = np.full(len(self._types), np.inf)
        sampled = ids[self._sample_sizes[ids] < self._distinct[ids]]
        if len(sampled):
            last = query(
                """select type, draw from rows
                   qualify row_number() over (partition by type order by draw) = size""",
                map(rows, self._types.occurrences(sampled)),
                self._types.scratch,
            )
            last_draw[last["type"]] = last["draw"]
        return last_draw

    def _merge(self, ids: np.ndarray, rows: np.ndarray) -> None:
        means = self.columns(rows.shape[1])
        earlier = np.intersect1d(ids, np.flatnonzero(self.contexts))
        weights = np.concatenate([self.contexts[earlier], np.ones(len(ids), dtype=np.int64)])
        rows = np.concatenate([means[earlier], rows])
        merged, groups = np.unique(np.concatenate([earlier, ids]), return_inverse=True)
        means[merged] = mean_probability(rows, groups, weights)
        self.contexts[merged] = np.bincount(groups, weights)
