"""A tokenised corpus in a store, read one shard at a time."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.corpus.lexicon import Lexicon
from kpx_spacy.corpus.repeats import Repeats, find_repeats
from kpx_spacy.corpus.shard import STRING_COLUMNS, Shard
from kpx_spacy.corpus.tokenising import ShardFile

# Raise it when the rules for repeats change, so that stored answers are not reused.
_REPEATS_VERSION = 1


class StoredCorpus:
    """`repeats` says what repeated text is: evidence `once`, always (`keep`), or `drop`ped."""

    def __init__(
        self, store: Path, files: Sequence[ShardFile], lexicon: Lexicon, repeats: str = "once"
    ) -> None:
        self.store, self.files, self.lexicon, self.repeats = store, files, lexicon, repeats
        self._latest: Shard | None = None

    def __iter__(self) -> Iterator[Shard]:
        return map(self.shard, range(len(self.files)))

    def shard(self, number: int) -> Shard:
        if self._latest is None or self._latest.number != number:
            shard = self._read(number)
            if self.repeats != "keep":
                shard.is_repeat = self.duplicates.marks(shard)
            if self.repeats == "drop":
                tokens = _without_repeats(shard)
                shard = Shard(number, tokens, self.files[number].first_document, self.lexicon)
            self._latest = shard
        return self._latest

    def catalogue(self, number: int) -> pd.DataFrame:
        """The `id` and `meta` (as JSON) of one shard's documents, by their number."""
        file = self.files[number]
        table = pq.read_table(file.documents(self.store)).to_pandas()
        return table.set_index(table.pop("document") + file.first_document)

    @cached_property
    def documents(self) -> pd.DataFrame:
        """One row a document, by number: `id`, `meta` (a dict), `words` and `repeated_words`."""
        table = pd.concat(map(self.catalogue, range(len(self.files))))
        table = table[~table.index.duplicated()]
        words, repeated = np.zeros((2, len(table)), dtype=np.int64)
        for shard in self:
            np.add.at(words, shard.document, ~shard.is_punct)
            np.add.at(repeated, shard.document, ~shard.is_punct & shard.is_repeat)
        return table.assign(
            meta=table["meta"].map(json.loads), words=words, repeated_words=repeated
        )

    @property
    def n_words(self) -> int:
        """N: the tokens that are not punctuation or space."""
        return int(self.documents["words"].sum())

    @property
    def n_distinct_words(self) -> int:
        """The words in distinct sentences."""
        return self.n_words - int(self.documents["repeated_words"].sum())

    @cached_property
    def duplicates(self) -> Repeats:
        """The corpus's repeats, found once and then kept in the store."""
        deciding = json.dumps([_REPEATS_VERSION, self.files]).encode()
        digest = hashlib.blake2b(deciding, digest_size=12).hexdigest()
        # Named after the first shard, the file is cleared away with it.
        path = self.files[0].documents(self.store).with_suffix(f".repeats-{digest}")
        if not path.exists():
            self._find_repeats().save(path)
        return Repeats.load(path)

    def _find_repeats(self) -> Repeats:
        # A lexicon of its own, so that the answer is the same with any background.
        tokens = [file.tokens(self.store) for file in self.files]
        lexicon, scratch = Lexicon(tokens, self.lexicon.lang, "lower"), self.store / "scratch"
        as_given = StoredCorpus(self.store, self.files, lexicon, repeats="keep")
        return find_repeats(as_given, scratch if scratch.is_dir() else None)

    def _read(self, number: int) -> Shard:
        file = self.files[number]
        # Parquet holds the strings coded already, and every pass reads every shard.
        tokens = pq.read_table(file.tokens(self.store), read_dictionary=STRING_COLUMNS)
        return Shard(number, tokens, file.first_document, self.lexicon)


def _without_repeats(shard: Shard) -> pa.Table:
    """What follows a dropped banner starts its sentence."""
    starts = np.diff(shard.sentence[~shard.is_repeat], prepend=-1) > 0
    tokens = shard.tokens.filter(~shard.is_repeat)
    place = tokens.column_names.index("starts_sentence")
    return tokens.set_column(place, "starts_sentence", pa.array(starts))
