"""Narrowing types down to the rows of a list, and saying which filter let nothing through."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.counting.types import Feature, Occurrences
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.settings import RankSettings
from kpx_spacy.text.names import holds_name
from kpx_spacy.text.spelling import folded

# (words in distinct sentences, the highest default minimum count from that size up)
_MIN_COUNT_CAPS = ((20_000, 5), (8_000, 3), (1_500, 2), (0, 1))
_ALL_STOPPED = "Every candidate is on the stop list. Shorten --stop-list, or lower --min-count."


class NothingPasses(KpxError):
    """A list would be empty. The message says which filter to relax."""


def passing(ids: np.ndarray, passes: np.ndarray, otherwise: str) -> np.ndarray:
    """The `ids` that pass a filter. If none does, `otherwise` tells the user what to do."""
    if not np.any(passes):
        raise NothingPasses(otherwise)
    return ids[np.asarray(passes)]


@dataclass(frozen=True)
class Filters:
    """The user's filters. `holds_split_word` asks a model, and only if they need it."""

    settings: RankSettings
    holds_split_word: Feature

    def min_count(self, corpus: StoredCorpus, usual: int) -> int:
        """The user's minimum count, else a list's `usual` one, lowered for a small corpus."""
        cap = next(cap for least, cap in _MIN_COUNT_CAPS if corpus.n_distinct_words >= least)
        return self.settings.min_count or min(usual, cap)

    def by_lemma(self, corpus: StoredCorpus, *, by_default: bool) -> bool:
        wanted, lexicon = self.settings.group_by, corpus.lexicon
        if wanted == "lemma" and not lexicon.knows_lemmas:
            raise KpxError(
                f"Grouping by lemma needs lemmas, and none are built in for {lexicon.lang!r}. "
                "Name a pipeline with a lemmatizer, with --pipeline."
            )
        return wanted == "lemma" or (wanted == "auto" and by_default and lexicon.knows_lemmas)

    def count(
        self,
        corpus: StoredCorpus,
        min_count: int,
        *,
        by_lemma: bool,
        reach: Callable[[Shard], np.ndarray] | None = None,
    ) -> Ngrams:
        longest, marks = self.settings.max_words, self.settings.punctuation
        return Ngrams(
            corpus,
            min_count=min_count,
            max_words=longest,
            by_lemma=by_lemma,
            punctuation=marks,
            reach=reach,
        )

    def without_stop_list(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that have no spelling on the user's stop list."""
        if not self.settings.stop_list:
            return table
        passes = _is_not_among(_stopped(self.settings), table)
        return table.loc[passing(table.index.to_numpy(), passes, _ALL_STOPPED)]


class FilteredTypes:
    """The `ids` of the types that pass the user's filters, in rising order.

    A list gives its own defaults for the shortest length and for names.
    """

    def __init__(
        self, filters: Filters, ngrams: Ngrams, *, min_words: int = 1, with_names: bool = True
    ) -> None:
        self._ngrams, settings = ngrams, filters.settings
        min_words = max(min_words, settings.min_words or 1)
        ids = passing(
            np.arange(len(ngrams)),
            ngrams.table["n_words"] >= min_words,
            f"Nothing of {min_words} to {settings.max_words} words occurs in {ngrams.min_count} "
            "different sentences. Lower --min-count, or allow other lengths with --min-words and "
            "--max-words."
            + ("" if settings.punctuation else " Add --punctuation for phrases that hold some."),
        )
        if not settings.punctuation:
            ids = passing(
                ids,
                ngrams.mean(_holds_punctuation, ids) == 0,
                "Every candidate holds punctuation. Add --punctuation, or lower --min-count.",
            )
        if not settings.split_words:
            ids = passing(
                ids,
                ngrams.mean(filters.holds_split_word, ids, threads=False) <= 0.5,
                "The model splits a word of every candidate. Leave out --no-split-words.",
            )
        self._is_name = np.zeros(len(ngrams), dtype=bool)
        self._is_name[ids] = ngrams.mean(holds_name, ids) > 0.5
        if not (with_names if settings.names is None else settings.names):
            otherwise = "Every candidate is a name. Add --names, or lower --min-count."
            ids = passing(ids, ~self._is_name[ids], otherwise)
        if settings.stop_list:
            stopped = _stopped(settings)
            passes = ngrams.described(ids, lambda table, _: _is_not_among(stopped, table))
            ids = passing(ids, np.concatenate(list(passes)), _ALL_STOPPED)
        self.ids = ids

    def rows(
        self, ids: np.ndarray, complete: Callable[[pd.DataFrame, DocumentCounts], pd.DataFrame]
    ) -> Iterator[pd.DataFrame]:
        """`complete` of `Ngrams.describe` and `is_name`, for some of `ids` at a time."""

        def with_names(table: pd.DataFrame, counts: DocumentCounts) -> pd.DataFrame:
            table["is_name"] = self._is_name[counts.ids]
            return complete(table, counts)

        return self._ngrams.described(ids, with_names)


def rows_of(table: pd.DataFrame, ids: np.ndarray) -> pd.DataFrame:
    """`table.loc[ids]` for a rising index, without the hash table that pandas would build."""
    return table.iloc[np.searchsorted(table.index, ids)]


def _stopped(settings: RankSettings) -> set[str]:
    return set(map(_folded, stop_list_entries(settings)))


def _is_not_among(stopped: set[str], table: pd.DataFrame) -> np.ndarray:
    spellings = (forms.split(" | ") for forms in table.get("forms", table["phrase"]))
    return np.array([stopped.isdisjoint(map(_folded, forms)) for forms in spellings], dtype=bool)


def stop_list_entries(settings: RankSettings) -> Sequence[str]:
    if isinstance(settings.stop_list, str | Path):
        return read_phrase_list(settings.stop_list, encoding=settings.encoding)
    return settings.stop_list


def _folded(phrase: str) -> str:
    return " ".join(folded(phrase).split())


def _holds_punctuation(found: Occurrences) -> np.ndarray:
    shard = found.shard
    at_edge = shard.is_punct[found.start] | shard.is_punct[found.end - 1]
    return at_edge | found.any(shard.is_break)
