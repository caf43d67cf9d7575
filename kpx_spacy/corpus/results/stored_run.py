"""A finished run, read from its store."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from kpx_spacy.arrays import running_total
from kpx_spacy.corpus.search.rows import read_occurrences
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.settings import LISTS
from kpx_spacy.store import layout
from kpx_spacy.store.manifest import read_manifest


class StoredRun:
    """The lists in an output folder, as DataFrames. `run` records how they were made."""

    def __init__(self, out: str | Path, run: dict[str, Any] | None = None) -> None:
        self.out = Path(out)
        self._store = layout.store_folder(self.out)
        self.run: dict[str, Any] = run or read_manifest(self.out)["run"]
        if self.run is None:
            raise KpxError(f"No run has finished in {out}. Run `kpx rank` again: it resumes.")

    @property
    def run_folder(self) -> Path:
        folder = layout.run_folder(self._store, self.run["folder"])
        if not folder.is_dir():
            raise KpxError(
                f"A later run has replaced these results in {self.out}. Open that one with "
                "Results(folder), or give each run a folder of its own."
            )
        return folder

    @cached_property
    def idioms(self) -> pd.DataFrame:
        return self.table("idioms")

    @cached_property
    def phrases(self) -> pd.DataFrame:
        return self.table("phrases")

    @cached_property
    def keyphrases(self) -> pd.DataFrame:
        return self.table("keyphrases")

    @cached_property
    def patterns(self) -> pd.DataFrame:
        return self.table("patterns")

    def table(
        self, name: str, top: int | None = None, columns: list[str] | None = None
    ) -> pd.DataFrame:
        """A list, or its `top` rows, which is quick however long it is."""
        with pq.ParquetFile(self.table_file(name)) as file:
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            n_groups = np.count_nonzero(
                running_total(sizes)[:-1] < (np.inf if top is None else top)
            )
            return file.read_row_groups(range(n_groups), columns)[:top].to_pandas()

    def table_file(self, name: str) -> Path:
        """The Parquet file of a list, for one that is too long to load."""
        check_choice("list", name, LISTS)
        if name not in self.run["lists"]:
            raise KpxError(f"The run in {self.out} made no {name}. Add them to --lists.")
        return layout.list_file(self.run_folder, name)

    def tables(
        self, names: Sequence[str] | None = None, top: int | None = None
    ) -> dict[str, pd.DataFrame]:
        """The `top` rows of some lists; by default, all rows of all lists."""
        if top is not None:
            check_range("top", top, 1)
        names = [names] if isinstance(names, str) else names or self.run["lists"]
        return {name: self.table(name, top) for name in names}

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
        return pd.DataFrame(read_occurrences(self.occurrences_file(name), shard))

    def occurrences_file(self, name: str, *, background: bool = False) -> Path:
        return layout.occurrences_file(self.run_folder, name, background=background)

    @cached_property
    def corpus(self) -> StoredCorpus:
        files = self._files("shards")
        tokens = [file.tokens(self._store) for file in files + self._files("background_shards")]
        settings = self.run["settings"]
        lexicon = CorpusLexicon(tokens, self.run["lang"], settings["case"])
        return StoredCorpus(self._store, files, lexicon, settings["repeats"])

    @cached_property
    def background(self) -> StoredCorpus:
        if not (files := self._files("background_shards")):
            reason = "is a frequency list" if self.run["background"] else "is missing"
            raise KpxError(
                f"The background of the run in {self.out} {reason}, so it has no lines. Run "
                "`kpx rank` with --where, or with a corpus as --background."
            )
        return StoredCorpus(self._store, files, self.corpus.lexicon, self.corpus.repeats)

    def _files(self, name: str) -> list[layout.ShardFile]:
        return [layout.ShardFile(*shard) for shard in self.run[name]]
