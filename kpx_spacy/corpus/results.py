"""A finished run, read from its store."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from kpx_spacy.corpus.lexicon import Lexicon
from kpx_spacy.corpus.store import read_manifest
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokenising import ShardFile
from kpx_spacy.errors import KpxError


class Results:
    """The lists in an output folder, as DataFrames. `run` records how they were made."""

    def __init__(self, out: str | Path, run: dict[str, Any] | None = None) -> None:
        self.out = Path(out)
        self.run: dict[str, Any] = run or read_manifest(self.out)["run"]
        if self.run is None:
            raise KpxError(f"No run has finished in {out}. Run `kpx rank` again: it resumes.")
        self.run_folder = self.out / "store" / "runs" / self.run["folder"]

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
        if name not in self.run["lists"]:
            raise KpxError(f"The run in {self.out} made no {name}. Add them to --lists.")
        return pd.read_parquet(self.run_folder / f"{name}.parquet")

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
