"""The concordance lines that the page holds. Lines that overlap share their text."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.arrays import covered, running_total
from kpx_spacy.compute.sorting import Columns, Groups, taken
from kpx_spacy.corpus.search.concordance import context_bounds
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus

CONTEXT_CHARACTERS = 70
_MOST_LINES_OF_A_ROW = 250
# A small corpus fits into the page whole, so that a line costs only its place.
_SMALL_CORPUS_WORDS = 2_500_000
_LINES_OF_SMALL_CORPUS = 200_000
_LINES_OF_LARGE_CORPUS = 80_000
# The row at this rank gets half as many lines as the first.
_HALVING_RANK = 200
_META_CHARACTERS = 100


def line_quotas(frequencies: dict[str, np.ndarray], n_words: int) -> dict[str, np.ndarray]:
    """How many lines each row gets: one, and a share of the budget that falls with its rank."""
    budget = _LINES_OF_SMALL_CORPUS if n_words <= _SMALL_CORPUS_WORDS else _LINES_OF_LARGE_CORPUS
    budget += sum(map(len, frequencies.values()))
    scale = 2.0**24
    while True:
        quotas = {}
        for name, frequency in frequencies.items():
            share = (scale / (_HALVING_RANK + np.arange(len(frequency)))).astype(np.int64)
            quotas[name] = np.minimum(frequency, np.clip(share, 1, _MOST_LINES_OF_A_ROW))
        if sum(quota.sum() for quota in quotas.values()) <= budget:
            return quotas
        scale *= 0.8


class LineSample:
    """Takes each row's quota of lines at even steps through its occurrences, shard by shard."""

    def __init__(self, frequency: np.ndarray, quota: np.ndarray) -> None:
        self._frequency, self._quota = frequency, quota
        self._seen = np.zeros(len(frequency), dtype=np.int64)
        self._ranks: list[np.ndarray] = []
        self._lines: list[np.ndarray] = []

    def choose(self, found: Columns) -> pd.DataFrame:
        """From `Results.occurrences_by_row`."""
        row = found["rank"].astype(np.int64) - 1
        number = self._seen[row] + Groups(row).places()
        self._seen += np.bincount(row, minlength=len(self._seen))
        is_chosen = number * self._quota[row] % self._frequency[row] < self._quota[row]
        return pd.DataFrame(taken(found, np.flatnonzero(is_chosen)))

    def add(self, ranks: np.ndarray, lines: np.ndarray) -> None:
        self._ranks.append(ranks)
        self._lines.append(lines)

    def by_row(self) -> list[list[int]]:
        """For each row, the numbers of its lines (see `Excerpts.add`), one after the other."""
        ranks, lines = np.concatenate(self._ranks), np.concatenate(self._lines)
        numbers = lines[np.argsort(ranks, kind="stable")].ravel().tolist()
        ends = (
            lines.shape[1] * np.cumsum(np.bincount(ranks, minlength=len(self._seen) + 1))
        ).tolist()
        return [numbers[start:end] for start, end in pairwise(ends)]


class Excerpts:
    """The stretches of the corpus that some line shows, each within one document."""

    def __init__(self, corpus: StoredCorpus) -> None:
        self._corpus = corpus
        self._texts: list[str] = []
        self._sources: list[np.ndarray] = []
        self.n_words = 0

    def add(self, shard: Shard, chosen: dict[str, pd.DataFrame]) -> dict[str, np.ndarray]:
        """For each line: its passage, and the match's offset and length (negative for a repeat)."""
        spans = {name: found[["start", "end"]].to_numpy().T for name, found in chosen.items()}
        start, end = np.concatenate(list(spans.values()), axis=1)
        is_shown = covered(*context_bounds(shard, start, end, CONTEXT_CHARACTERS), len(shard))
        self.n_words += int(np.count_nonzero(is_shown & ~shard.is_punct))
        shown_in = np.where(is_shown, shard.document, -1)
        firsts = np.flatnonzero(is_shown & (np.diff(shown_in, prepend=-1) != 0))
        lasts = np.flatnonzero(is_shown & (np.diff(shown_in, append=-1) != 0))
        # JavaScript counts in UTF-16.
        sizes = np.array([len(form.encode("utf-16-le")) // 2 for form in shard.forms], dtype=int)
        offsets = running_total(sizes[shard.form] + shard.space_after)

        lines = {}
        for name, (start, end) in spans.items():
            passage = np.searchsorted(firsts, start, side="right") - 1
            length = offsets[end] - offsets[start] - shard.space_after[end - 1]
            columns = (
                passage + len(self._texts),
                offsets[start] - offsets[firsts[passage]],
                np.where(shard.is_repeat[start], -length, length),
            )
            lines[name] = np.stack(columns, axis=1)
        self._texts += shard.texts(firsts, lasts + 1)
        self._sources.append(shard.document[firsts])
        return lines

    def describe(self) -> dict[str, Any]:
        numbers, sources = np.unique(np.concatenate(self._sources), return_inverse=True)
        documents = self._corpus.look_up(numbers)
        return {
            "passages": self._texts,
            "sources": sources.tolist(),
            "documents": documents["id"].tolist(),
            "metadata": list(map(_short_metadata, documents["meta"])),
            "context": CONTEXT_CHARACTERS,
        }


def _short_metadata(meta: dict[str, str]) -> str:
    fields = (f"{name}: {value}" for name, value in meta.items() if value)
    text = " · ".join(fields)
    return text if len(text) <= _META_CHARACTERS else f"{text[:_META_CHARACTERS]}…"
