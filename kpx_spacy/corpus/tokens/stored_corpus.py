"""A tokenised corpus in a store, read one shard at a time."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.budget import current_budget, in_threads
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.memo import Memo
from kpx_spacy.corpus.tokens.repeats import Repeats, find_repeats
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.readers.selection import field_value
from kpx_spacy.store.layout import ShardFile
from kpx_spacy.store.shard_files import read_stored, read_tokens
from kpx_spacy.text.documents import Document

# Raise it when the rules for repeats change, so that stored answers are not reused.
_REPEATS_VERSION = 1


class StoredCorpus:
    """`repeats` says what repeated text is: evidence `once`, always (`keep`), or `drop`ped."""

    def __init__(
        self, store: Path, files: Sequence[ShardFile], lexicon: CorpusLexicon, repeats: str = "once"
    ) -> None:
        self.store, self.files, self.lexicon, self.repeats = store, files, lexicon, repeats
        self._name = _digest([files, list(map(str, lexicon.files)), lexicon.lang, lexicon.case])
        self._latest: tuple[tuple[int, Path | None], Shard] | None = None

    def __iter__(self) -> Iterator[Shard]:
        return map(self.shard, range(len(self.files)))

    def shard(self, number: int) -> Shard:
        # A shard keeps arrays in its run's scratch folder, and so must not outlive the run.
        latest, wanted = self._latest, (number, current_budget().scratch)
        if latest is None or latest[0] != wanted:
            shard = self._read(number)
            if self.repeats != "keep":
                shard.repeats = self.duplicates.of_shard(number)
            if self.repeats == "drop":
                tokens, first = (
                    cache(partial(_without_repeats, shard)),
                    self.files[number].first_document,
                )
                shard = Shard(
                    number, lambda _: tokens(), first, self.lexicon, self._memo(f"{number}-kept")
                )
            self._latest = latest = wanted, shard
        return latest[1]

    def catalogue(self, number: int) -> pd.DataFrame:
        """The `id` and `meta` (as JSON) of one shard's documents, by their number."""
        file = self.files[number]
        table = read_stored(file.documents(self.store)).to_pandas()
        return table.set_index(table.pop("document") + file.first_document)

    def look_up(self, documents: np.ndarray) -> pd.DataFrame:
        """The `id` and `meta` (a dict) of some documents, in the order given."""
        firsts, wanted = [file.first_document for file in self.files], np.unique(documents)
        shards = np.searchsorted(firsts, wanted, side="right") - 1
        parts = [self.catalogue(n).loc[wanted[shards == n]] for n in np.unique(shards).tolist()]
        table = pd.concat(parts or [self.catalogue(0)]).loc[documents]
        return table.assign(meta=table["meta"].map(json.loads))

    def field_codes(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each document's index among a field's values, and those in the order of first use."""
        codes = np.zeros(len(self.document_words), dtype=np.int64)
        values: dict[str, int] = {}
        for table in map(self.catalogue, range(len(self.files))):
            own = (field_value(Document("", "", json.loads(meta)), name) for meta in table["meta"])
            codes[table.index] = [values.setdefault(value or "", len(values)) for value in own]
        return codes, list(values)

    def field_names(self) -> list[str]:
        metas = (meta for n in range(len(self.files)) for meta in self.catalogue(n)["meta"])
        return sorted({name for meta in metas for name in json.loads(meta)})

    @cached_property
    def documents(self) -> pd.DataFrame:
        """One row a document, by number: `id`, `meta` (a dict), `words` and `repeated_words`.

        It is for users: a run leaves ids and metadata on disk, since they may not fit in memory.
        """
        words, repeated = self._sizes
        return self.look_up(np.arange(len(words))).assign(words=words, repeated_words=repeated)

    @property
    def document_words(self) -> np.ndarray:
        return self._sizes[0]

    @cached_property
    def n_words(self) -> int:
        """N: the tokens that are not punctuation or space."""
        return int(self.document_words.sum())

    @cached_property
    def n_distinct_words(self) -> int:
        """The words in distinct sentences."""
        return self.n_words - int(self._sizes[1].sum())

    @cached_property
    def duplicates(self) -> Repeats:
        """The corpus's repeats, found once and then kept in the store."""
        digest = _digest([_REPEATS_VERSION, self.files])
        path = self.files[0].repeats(self.store, digest)
        if (repeats := Repeats.load(path)) is None:
            repeats = self._find_repeats()
            repeats.save(path)
        return repeats

    @cached_property
    def _sizes(self) -> np.ndarray:
        """Two rows: each document's words, and those of them that are repeats."""

        def count(shard: Shard) -> tuple[int, list[np.ndarray]]:
            first, is_word = self.files[shard.number].first_document, ~shard.is_punct
            chosen = is_word, is_word & shard.is_repeat
            return first, [np.bincount(shard.document[tokens] - first) for tokens in chosen]

        n_documents = self.catalogue(len(self.files) - 1).index.max() + 1
        sizes = np.zeros((2, n_documents), dtype=np.int64)
        for first, counts in in_threads(count, self):
            for row, own in zip(sizes, counts, strict=True):
                row[first : first + len(own)] += own
        return sizes

    @cached_property
    def own_lexicon(self) -> CorpusLexicon:
        """One in which a background has no say. It serves for capitals, and not for counting."""
        tokens, shared = [file.tokens(self.store) for file in self.files], self.lexicon
        return shared if tokens == shared.files else CorpusLexicon(tokens, shared.lang, "lower")

    def _find_repeats(self) -> Repeats:
        # The answer must be the same with any background.
        as_given = StoredCorpus(self.store, self.files, self.own_lexicon, repeats="keep")
        return find_repeats(as_given, current_budget().scratch)

    def _read(self, number: int) -> Shard:
        file = self.files[number]
        tokens = partial(read_tokens, file.tokens(self.store))
        return Shard(number, tokens, file.first_document, self.lexicon, self._memo(str(number)))

    def _memo(self, name: str) -> Memo:
        scratch = current_budget().scratch
        return Memo(scratch / self._name / name if scratch else None)


def _digest(deciding: list[Any]) -> str:
    return hashlib.blake2b(json.dumps(deciding).encode(), digest_size=12).hexdigest()


def _without_repeats(shard: Shard) -> pa.Table:
    """What follows a dropped banner starts its sentence."""
    starts = np.diff(shard.sentence[~shard.is_repeat], prepend=-1) > 0
    tokens = shard.tokens.filter(~shard.is_repeat)
    place = tokens.column_names.index("starts_sentence")
    return tokens.set_column(place, "starts_sentence", pa.array(starts))
