"""The concordance lines that the page holds. Lines that overlap share their text."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from kpx_spacy.arrays import covered, running_total
from kpx_spacy.compute.sorting import Columns, Groups, taken
from kpx_spacy.corpus.search.concordance import context_bounds, match_parts
from kpx_spacy.corpus.search.matches import Matches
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
_META_CHARACTERS = 200
_GAP_COLUMNS = ("rank", "start", "end", "members")


def line_quotas(
    frequencies: dict[str, np.ndarray], n_words: int, room: float = 1
) -> dict[str, np.ndarray]:
    """How many lines each row gets: one, and a share of the budget that falls with its rank."""
    budget = _LINES_OF_SMALL_CORPUS if n_words <= _SMALL_CORPUS_WORDS else _LINES_OF_LARGE_CORPUS
    budget = int(room * budget) + sum(map(len, frequencies.values()))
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
        """From occurrences as they are stored: those of one row together."""
        row = found["rank"].astype(np.int64) - 1
        number = self._seen[row] + Groups(row).places()
        self._seen += np.bincount(row, minlength=len(self._seen))
        is_chosen = number * self._quota[row] % self._frequency[row] < self._quota[row]
        return pd.DataFrame(taken(found, np.flatnonzero(is_chosen)))

    def add(self, ranks: np.ndarray, lines: np.ndarray) -> None:
        self._ranks.append(ranks)
        self._lines.append(lines)

    def by_row(self) -> list[list[int]]:
        """For each row, the numbers of its lines (see `Quotations.add`), one after the other."""
        ranks, lines = np.concatenate(self._ranks), np.concatenate(self._lines)
        numbers = lines[np.argsort(ranks, kind="stable")].ravel().tolist()
        ends = (
            lines.shape[1] * np.cumsum(np.bincount(ranks, minlength=len(self._seen) + 1))
        ).tolist()
        return [numbers[start:end] for start, end in pairwise(ends)]


class Quotations:
    """The lines of some lists, and the passages that they show, each within one document."""

    def __init__(
        self, corpus: StoredCorpus, frequencies: dict[str, np.ndarray], room: float = 1
    ) -> None:
        self._corpus, quotas = corpus, line_quotas(frequencies, corpus.n_words, room)
        self._samples = {name: LineSample(frequencies[name], quotas[name]) for name in quotas}
        self._gaps: dict[str, dict[str, list[int]]] = {name: {} for name in quotas}
        self._texts: list[str] = []
        self._sources: list[np.ndarray] = []
        self._n_words = 0

    def add(
        self, shard: Shard, occurrences: dict[str, Columns], others: np.ndarray | None = None
    ) -> None:
        """A line is its passage, and the match's offset and length (negative for a repeat).

        `others` are the starts and ends of what the page quotes elsewhere, which counts too.
        """
        chosen = {name: self._samples[name].choose(found) for name, found in occurrences.items()}
        spans = {name: found[["start", "end"]].to_numpy().T for name, found in chosen.items()}
        start, end = np.concatenate(list(spans.values()), axis=1)
        is_shown = covered(*context_bounds(shard, start, end, CONTEXT_CHARACTERS), len(shard))
        is_quoted = (
            is_shown if others is None else is_shown | covered(others[0], others[1], len(shard))
        )
        self._n_words += int(np.count_nonzero(is_quoted & ~shard.is_punct))
        shown_in = np.where(is_shown, shard.document, -1)
        firsts = np.flatnonzero(is_shown & (np.diff(shown_in, prepend=-1) != 0))
        lasts = np.flatnonzero(is_shown & (np.diff(shown_in, append=-1) != 0))
        sizes = np.array(list(map(_script_length, shard.forms)), dtype=int)
        offsets = running_total(sizes[shard.form] + shard.space_after)

        for name, (start, end) in spans.items():
            passage = np.searchsorted(firsts, start, side="right") - 1
            length = offsets[end] - offsets[start] - shard.space_after[end - 1]
            columns = (
                passage + len(self._texts),
                offsets[start] - offsets[firsts[passage]],
                np.where(shard.is_repeat[start], -length, length),
            )
            lines = np.stack(columns, axis=1)
            self._samples[name].add(chosen[name]["rank"].to_numpy(), lines)
            self._gaps[name] |= _gaps(shard, chosen[name], lines)
        self._texts += shard.texts(firsts, lasts + 1)
        self._sources.append(shard.document[firsts])

    def of_list(self, name: str) -> dict[str, Any] | None:
        if name not in self._samples:
            return None
        return {"rows": self._samples[name].by_row(), "gaps": self._gaps[name]}

    def describe(self) -> dict[str, Any]:
        numbers, sources = np.unique(np.concatenate(self._sources), return_inverse=True)
        documents = self._corpus.look_up(numbers)
        return {
            "words": self._n_words,
            "passages": self._texts,
            "sources": sources.tolist(),
            "documents": documents["id"].tolist(),
            "metadata": list(map(short_metadata, documents["meta"])),
        }


def _gaps(shard: Shard, chosen: pd.DataFrame, lines: np.ndarray) -> dict[str, list[int]]:
    """For each line that has gaps, under its rank and numbers: where they start and end."""
    if "members" not in chosen:
        return {}
    has_gap = chosen["members"].to_numpy() != 0
    rank, *spans = (chosen[name].to_numpy()[has_gap] for name in _GAP_COLUMNS)
    parts = match_parts(shard, Matches.in_shard(shard.number, *spans))
    return {
        ",".join(map(str, [number, *line])): list(accumulate(map(_script_length, own[:-1])))
        for number, line, own in zip(rank.tolist(), lines[has_gap].tolist(), parts, strict=True)
    }


def _script_length(text: str) -> int:
    """JavaScript counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def short_metadata(meta: dict[str, str]) -> str:
    """It is cut between words, and so never inside an emoji."""
    fields = " · ".join(f"{name}: {value}" for name, value in meta.items() if value)
    if len(fields) <= _META_CHARACTERS:
        return fields
    return f"{fields[:_META_CHARACTERS].rpartition(' ')[0]} …"
