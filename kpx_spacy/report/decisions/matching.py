"""Which row of a run a wording means, when the run is not the one that it was written for."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import pyarrow.parquet as pq

from kpx_spacy.corpus.results import Results
from kpx_spacy.idioms.citation import idiom_key
from kpx_spacy.store.tsv import read_batches
from kpx_spacy.text.spelling import lowered, normalised


class Row(NamedTuple):
    rank: int
    phrase: str


class RowFinder:
    """For one list. A row is sought by its spelling, then in any case, by form, and by lemma."""

    def __init__(self, results: Results, name: str) -> None:
        self._results, self._name = results, name
        self._known: dict[str, Row | None] = {}

    def find(self, wordings: Iterable[str]) -> dict[str, Row | None]:
        wordings = set(wordings)
        left = wordings - self._known.keys()
        ways: list[tuple[str, Callable[[str], str]]]
        ways = [("phrase", str), ("phrase", self._loose), ("forms", self._loose)]
        if self._results.run["lists"][self._name].get("by_lemma"):
            ways.append(("phrase", self._lemmas))
        if self._name == "idioms":  # The citation form follows the corpus's commonest wording.
            ways.append(("phrase", partial(idiom_key, lang=self._results.run["lang"])))
        for column, key in ways:
            self._known |= self._first_rows(left, column, key)
            left -= self._known.keys()
        self._known |= dict.fromkeys(left)
        return {wording: self._known[wording] for wording in wordings}

    def _first_rows(
        self, wordings: set[str], column: str, key: Callable[[str], str]
    ) -> dict[str, Row]:
        keys = {wording: key(wording) for wording in wordings}
        wanted, found = set(keys.values()), {}
        for spelling, rank, phrase in self._spellings(column) if wanted else ():
            if (own := key(spelling)) in wanted:
                found[own] = Row(rank, phrase)
                wanted.remove(own)
                if not wanted:
                    break
        return {wording: found[own] for wording, own in keys.items() if own in found}

    def _spellings(self, column: str) -> Iterator[tuple[str, int, str]]:
        with pq.ParquetFile(self._results.table_file(self._name)) as file:
            if column not in file.schema_arrow.names:
                return
            for part in read_batches(file, list({column, "rank", "phrase"})):
                cells = (part[name].to_pylist() for name in (column, "rank", "phrase"))
                for text, rank, phrase in zip(*cells, strict=True):
                    for spelling in (text or "").split(" | ") if column == "forms" else [text]:
                        yield spelling, rank, phrase

    def _loose(self, wording: str) -> str:
        # Whether a pattern ends in a slot depends on the corpus.
        text = " ".join(normalised(wording).split()).removesuffix(" _")
        lexicon = self._results.corpus.lexicon
        if lexicon.case == "sentence" and " " not in text:
            return lexicon.word(text, is_initial=True)  # "Weg" is not "weg".
        return lowered(text)

    def _lemmas(self, wording: str) -> str:
        lexicon = self._results.corpus.lexicon
        words = enumerate(wording.removesuffix(" _").split())
        return " ".join(lexicon.lemma(lexicon.word(word, is_initial=not n)) for n, word in words)
