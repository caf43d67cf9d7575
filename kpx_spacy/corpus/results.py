"""A finished run, read from its store."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from kpx_spacy.corpus.concordance import concordance
from kpx_spacy.corpus.lexicon import Lexicon
from kpx_spacy.corpus.settings import LISTS
from kpx_spacy.corpus.store import read_manifest
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokenising import ShardFile
from kpx_spacy.errors import KpxError, check_choice, check_range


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

    def table(self, name: str) -> pd.DataFrame:
        check_choice("list", name, LISTS)
        if name not in self.run["lists"]:
            raise KpxError(f"The run in {self.out} made no {name}. Add them to --lists.")
        return pd.read_parquet(self.run_folder / f"{name}.parquet")

    def tables(
        self, names: Sequence[str] | None = None, top: int | None = None
    ) -> dict[str, pd.DataFrame]:
        """The `top` rows of some lists; by default, all rows of all lists."""
        if top is not None:
            check_range("top", top, 1)
        names = [names] if isinstance(names, str) else names or self.run["lists"]
        return {name: self.table(name).iloc[:top] for name in names}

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
        tables = concordance(
            self, phrase, by=by, gap=gap, list_name=list_name, rank=rank, width=width
        )
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """Each `document` that is a `whole` or `near` copy of the earlier document `copy_of`.

        `shared` is the part of its five-word runs that the earlier one has too.
        """
        copies, ids = self.corpus.duplicates.copies, self.corpus.documents["id"].to_numpy()
        return pd.DataFrame(
            {
                "document": ids[copies["document"]],
                "kind": copies["is_whole"].map({True: "whole", False: "near"}),
                "copy_of": ids[copies["source"]],
                "shared": copies["shared"],
                "words": copies["words"],
            }
        )

    def occurrences(self, name: str, shard: int, *, rank: int | None = None) -> pd.DataFrame:
        """`rank`, `start` and `end` of a list's occurrences in one shard, in the text's order."""
        filters = [("shard", "=", shard), *([] if rank is None else [("rank", "=", rank)])]
        found = pd.read_parquet(self.run_folder / f"{name}.occurrences.parquet", filters=filters)
        return found.sort_values(["start", "end", "rank"], ignore_index=True)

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
