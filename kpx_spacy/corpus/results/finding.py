"""From a phrase and the options of a search to its matches in a run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np

from kpx_spacy.corpus.columns.groups import Metadata
from kpx_spacy.corpus.results.stored_run import StoredRun
from kpx_spacy.corpus.search.index import Index
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.corpus.search.query import escaped, parse
from kpx_spacy.corpus.search.rows import Row, RowFinder, same_words, stored_matches
from kpx_spacy.corpus.search.scan import find
from kpx_spacy.errors import KpxError

# Their rows are runs of word types. The others have slots or gaps.
_CONTIGUOUS_LISTS = ("phrases", "keyphrases")


class SearchOptions(TypedDict, total=False):
    by: str | None
    """"form" or "lemma", to search for the phrase even if it is a row."""
    gap: int
    """How many other words may stand between any two of the phrase."""
    any_order: bool
    list_name: str | None
    rank: int | None
    """With `list_name`: which row is meant, where several are written alike."""
    where: str | Sequence[str] | None
    """Conditions on the documents, such as "year=2001..2009"."""
    background: bool
    """Search the run's background in place of its corpus."""


@dataclass(frozen=True)
class Found:
    index: Index
    matches: Matches
    documents: np.ndarray | None  # whether each was searched, or None if all were
    rank: int | None  # of the row, if one was meant


@dataclass(frozen=True)
class Side:
    index: Index
    metadata: Metadata


class Finder:
    def __init__(self, run: StoredRun) -> None:
        self._run, self._rows = run, RowFinder(run.corpus.lexicon)
        self.corpus = Side(Index(run.corpus), Metadata(run.corpus))

    @cached_property
    def background(self) -> Side:
        return Side(Index(self._run.background), Metadata(self._run.background))

    def prepare(self) -> None:
        has_background = self._run.run["background_shards"]
        for side in [self.corpus, *([self.background] if has_background else [])]:
            side.index.prepare()
            side.metadata.grouping("id")
        self._rows.meant_by("", self._lists(None), None)

    def find(
        self,
        phrase: str,
        *,
        by: str | None = None,
        gap: int = 0,
        any_order: bool = False,
        list_name: str | None = None,
        rank: int | None = None,
        where: str | Sequence[str] | None = None,
        background: bool = False,
    ) -> Found:
        """The occurrences of the row that is meant, or else the matches of a search."""
        if not phrase.strip():
            raise KpxError("The phrase is empty. Give one or more words, in quotes.")
        is_search, names_row = by is not None or gap or any_order, list_name or rank is not None
        if is_search and names_row:
            raise KpxError(
                "--list and --rank name a row, and --by, --gap and --any-order search. "
                "Use one kind."
            )
        lists = self._lists(list_name)
        row = None if is_search else self._rows.meant_by(phrase, lists, rank)
        if names_row and row is None:
            raise KpxError(
                f"{phrase!r} is no such row. Leave out --list and --rank to search for it."
            )
        side = self.background if background else self.corpus
        index, metadata = side.index, side.metadata
        conditions = (where,) if isinstance(where, str) else tuple(where or ())
        documents = metadata.where(conditions) if conditions else None
        parts: Iterable[Matches]
        if row is None:
            parts = find(parse(phrase, by=by, gap=gap, any_order=any_order), index)
        else:
            parts = self._in_background(row, phrase) if background else self._in_corpus(row)
        if documents is not None:
            parts = (part.take(documents[index.documents(part)]) for part in parts)
        return Found(index, Matches.joined(parts), documents, row.rank if row else None)

    def row(self, phrase: str, names: Iterable[str], rank: int | None) -> Row | None:
        """The row of some lists that a phrase means."""
        return self._rows.meant_by(phrase, {n: self._run.table_file(n) for n in names}, rank)

    def _lists(self, name: str | None) -> dict[str, Path]:
        names = [name] if name else self._run.run["lists"]
        return {name: self._run.table_file(name) for name in names}

    def _in_corpus(self, row: Row) -> Iterable[Matches]:
        return stored_matches(self._run.occurrences_file(row.list), self.corpus.index, row.rank)

    def _in_background(self, row: Row, phrase: str) -> Iterable[Matches]:
        if (stored := self._run.occurrences_file(row.list, background=True)).exists():
            return stored_matches(stored, self.background.index, row.rank)
        by_lemma = bool(self._run.run["lists"][row.list].get("by_lemma"))
        example = next((part for part in self._in_corpus(row) if part.size), None)
        if example is not None and row.list in _CONTIGUOUS_LISTS:
            query = same_words(self.corpus.index, example, by_lemma)
        else:
            query = parse(escaped(phrase), by="lemma" if by_lemma else None)
        return find(query, self.background.index)
