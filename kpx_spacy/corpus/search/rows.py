"""The rows of a run's lists: which one a phrase means, and where it occurs."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.corpus.search.index import Index
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.corpus.search.query import Query, Word
from kpx_spacy.corpus.tokens.hashing import hash_strings
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.store.tsv import read_batches

log = logging.getLogger(__name__)


class Row(NamedTuple):
    list: str
    rank: int
    frequency: int

    def __str__(self) -> str:
        return f"--list {self.list} --rank {self.rank} (frequency {self.frequency:,})"


class RowFinder:
    """Looks phrases up in lists, given by their files. A list is read once."""

    def __init__(self, lexicon: CorpusLexicon) -> None:
        self._lexicon = lexicon
        self._read = cache(self._keys_and_frequencies)

    def meant_by(self, phrase: str, lists: dict[str, Path], rank: int | None) -> Row | None:
        """The first row that is written like the phrase, and an idiom only if it ranks as high."""
        rows, wanted = [], self._keys([phrase])
        for name, path in lists.items():
            keys, frequencies = self._read(path)
            places = np.flatnonzero(keys == wanted).tolist()
            rows += [Row(name, place + 1, int(frequencies[place])) for place in places]
        rows = [row for row in rows if rank in (None, row.rank)]
        # Many phrases are also doubtful idioms, far down that list.
        if len(rows) > 1 and rows[0].list == "idioms" and rows[0].rank > rows[1].rank:
            rows[:2] = rows[1], rows[0]
        if others := [str(row) for row in rows if row.frequency != rows[0].frequency]:
            log.warning("Showing %s. It is also the row %s.", rows[0], " and ".join(others))
        return rows[0] if rows else None

    def _keys_and_frequencies(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        keys, frequencies = [self._keys([])], [np.empty(0, dtype=np.int64)]
        with pq.ParquetFile(path) as file:
            for part in read_batches(file, ["phrase", "frequency"]):
                keys.append(self._keys(part["phrase"].to_pylist()))
                frequencies.append(part["frequency"].to_numpy())
        return np.concatenate(keys), np.concatenate(frequencies)

    def _keys(self, phrases: list[str]) -> np.ndarray:
        return hash_strings([self._lexicon.word(" ".join(phrase.split())) for phrase in phrases])


def read_occurrences(
    path: Path, shard: int, ranks: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """`rank`, `start`, `end` and perhaps `members`, for some rows of a list or for all."""
    with pq.ParquetFile(path) as file:
        names = [name for name in file.schema_arrow.names if name != "shard"]
        table = file.read_row_group(shard, names)
    if ranks is not None:
        table = table.take(pa.array(np.flatnonzero(np.isin(table["rank"].to_numpy(), ranks))))
    return {name: table[name].to_numpy() for name in names}


def stored_matches(path: Path, index: Index, rank: int) -> Iterator[Matches]:
    for number in index.numbers:
        found = read_occurrences(path, number, np.array([rank]))
        matches = Matches.in_shard(number, found["start"], found["end"], found.get("members"))
        yield matches.take(np.lexsort([matches.end, matches.start]))


def same_words(index: Index, match: Matches, by_lemma: bool) -> Query:
    """The query for the very types that one match has, which is how a row is counted elsewhere."""
    vocabulary = index.vocabulary
    readings = index.readings(index.shard(int(match.shard[0])))[match.start[0] : match.end[0]]
    types = (vocabulary.lemma if by_lemma else vocabulary.word)[readings]
    words = (
        Word(text, by_lemma, is_type=True) for text in vocabulary.strings.take(types).to_pylist()
    )
    return Query((tuple(frozenset([word]) for word in words),))
