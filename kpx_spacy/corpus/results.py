"""A finished run, read from its store."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.search.concordance import Finder, concordance
from kpx_spacy.corpus.search.query import Query
from kpx_spacy.corpus.tokens.lexicon import Lexicon
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.settings import LISTS
from kpx_spacy.store.manifest import read_manifest
from kpx_spacy.store.shard_files import ShardFile
from kpx_spacy.store.tsv import read_batches
from kpx_spacy.text.spelling import normalised

log = logging.getLogger(__name__)


class _Row(NamedTuple):
    list: str
    rank: int
    frequency: int

    def __str__(self) -> str:
        return f"--list {self.list} --rank {self.rank} (frequency {self.frequency:,})"


class Results:
    """The lists in an output folder, as DataFrames. `run` records how they were made."""

    def __init__(self, out: str | Path, run: dict[str, Any] | None = None) -> None:
        self.out = Path(out)
        self.run: dict[str, Any] = run or read_manifest(self.out)["run"]
        if self.run is None:
            raise KpxError(f"No run has finished in {out}. Run `kpx rank` again: it resumes.")

    @property
    def run_folder(self) -> Path:
        folder = self.out / "store" / "runs" / self.run["folder"]
        if not folder.is_dir():
            raise KpxError(
                f"A later run has replaced these results in {self.out}. Open that one with "
                "Results(folder), or give each run a folder of its own."
            )
        return folder

    @cached_property
    def phrases(self) -> pd.DataFrame:
        return self.table("phrases")

    @cached_property
    def keyphrases(self) -> pd.DataFrame:
        return self.table("keyphrases")

    @cached_property
    def patterns(self) -> pd.DataFrame:
        return self.table("patterns")

    def table(self, name: str, top: int | None = None) -> pd.DataFrame:
        """A list, or its `top` rows, which is quick however long it is."""
        with pq.ParquetFile(self.table_file(name)) as file:
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            n_groups = np.count_nonzero(
                running_total(sizes)[:-1] < (np.inf if top is None else top)
            )
            return file.read_row_groups(range(n_groups))[:top].to_pandas()

    def table_file(self, name: str) -> Path:
        """The Parquet file of a list, for one that is too long to load."""
        check_choice("list", name, LISTS)
        if name not in self.run["lists"]:
            raise KpxError(f"The run in {self.out} made no {name}. Add them to --lists.")
        return self.run_folder / f"{name}.parquet"

    def tables(
        self, names: Sequence[str] | None = None, top: int | None = None
    ) -> dict[str, pd.DataFrame]:
        """The `top` rows of some lists; by default, all rows of all lists."""
        if top is not None:
            check_range("top", top, 1)
        names = [names] if isinstance(names, str) else names or self.run["lists"]
        return {name: self.table(name, top) for name in names}

    def kwic(
        self,
        phrase: str,
        *,
        by: str | None = None,
        gap: int = 0,
        list_name: str | None = None,
        rank: int | None = None,
        width: int = 60,
    ) -> pd.DataFrame:
        """Concordance lines in corpus order: `document`, `left`, `match`, `right` and `repeat`.

        A row of a list has as many lines as its `frequency`. Any other phrase is searched for,
        with `_` for any one word.

        by: "form" or "lemma", to search for the phrase even if it is a row.
        gap: How many other words may stand between any two of the phrase.
        list_name, rank: Which row is meant, where several are written alike.
        width: Characters of context on each side.
        """
        find = self.finder(phrase, by=by, gap=gap, list_name=list_name, rank=rank)
        return pd.concat(concordance(self.corpus, find, width), ignore_index=True)

    def finder(
        self, phrase: str, *, by: str | None, gap: int, list_name: str | None, rank: int | None
    ) -> Finder:
        """The stored occurrences of the row that is meant, or else a search."""
        check_range("gap", gap, 0)
        if by is not None:
            check_choice("way of matching", by, ("form", "lemma"))
        if not phrase.strip():
            raise KpxError("The phrase is empty. Give one or more words, in quotes.")
        corpus, is_search, names_row = self.corpus, by or gap, list_name or rank is not None
        if is_search and names_row:
            raise KpxError("--list and --rank name a row, and --by and --gap search. Use one kind.")
        if by == "lemma" and not corpus.lexicon.has("lemma"):
            raise KpxError(
                "Searching by lemma needs lemmas, and the corpus has none. Run `kpx rank` with a "
                "pipeline that has a lemmatizer, such as --pipeline en_core_web_sm."
            )
        rows = [] if is_search else self._rows(phrase, list_name, rank)
        if names_row and not rows:
            raise KpxError(
                f"{phrase!r} is no such row. Leave out --list and --rank to search for it."
            )
        if others := [str(row) for row in rows if row.frequency != rows[0].frequency]:
            log.warning("Showing %s. It is also the row %s.", rows[0], " and ".join(others))

        def stored(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
            found = self.occurrences(rows[0].list, shard.number, rank=rows[0].rank)
            return found["start"].to_numpy(), found["end"].to_numpy()

        return stored if rows else Query(phrase, by == "lemma", gap).find

    def _rows(self, phrase: str, list_name: str | None, rank: int | None) -> list[_Row]:
        """The rows that are written like the phrase, in the order of the lists."""

        def normal(text: str) -> str:
            text = " ".join(normalised(text).split())
            return text.lower() if self.corpus.lexicon.case == "lower" else text

        rows, wanted = [], normal(phrase)
        for name in [list_name] if list_name else self.run["lists"]:
            with pq.ParquetFile(self.table_file(name)) as file:
                for part in read_batches(file, ["phrase", "rank", "frequency"]):
                    same = np.array([normal(text) == wanted for text in part["phrase"].to_pylist()])
                    found = part.filter(same).to_pylist()
                    rows += [_Row(name, row["rank"], row["frequency"]) for row in found]
        return [row for row in rows if rank in (None, row.rank)]

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """Each `document` that is a `whole` or `near` copy of the earlier document `copy_of`.

        `shared` is the part of its five-word runs that the earlier one has too.
        """
        return self.first_duplicates(None)

    def first_duplicates(self, top: int | None) -> pd.DataFrame:
        copies = self.corpus.duplicates.copies[:top]
        ids = self.corpus.look_up(np.concatenate([copies["document"], copies["source"]]))["id"]
        document, source = np.split(ids.to_numpy(), 2)
        return pd.DataFrame(
            {
                "document": document,
                "kind": copies["is_whole"].map({True: "whole", False: "near"}),
                "copy_of": source,
                "shared": copies["shared"],
                "words": copies["words"],
            }
        )

    def occurrences(self, name: str, shard: int, *, rank: int | None = None) -> pd.DataFrame:
        """`rank`, `start` and `end` of a list's occurrences in one shard, in the text's order."""
        found = self.occurrences_by_row(name, shard)
        if rank is not None:
            found = found[found["rank"] == rank]
        return found.sort_values(["start", "end", "rank"], ignore_index=True)

    def occurrences_by_row(self, name: str, shard: int) -> pd.DataFrame:
        """The same as they are stored: those of one row together, and in the text's order."""
        with pq.ParquetFile(self.run_folder / f"{name}.occurrences.parquet") as file:
            return file.read_row_group(shard, ["rank", "start", "end"]).to_pandas()

    @cached_property
    def corpus(self) -> StoredCorpus:
        store, settings = self.out / "store", self.run["settings"]
        files, background = (
            [ShardFile(*shard) for shard in self.run[name]]
            for name in ("shards", "background_shards")
        )
        tokens = [file.tokens(store) for file in files + background]
        lexicon = Lexicon(tokens, self.run["lang"], settings["case"])
        return StoredCorpus(store, files, lexicon, settings["repeats"])
