"""The unit of work for an idiom head: some sentences, on their own."""

import time
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pyarrow as pa

from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.errors import UnfitHead
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.words import Words

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine
    from kpx_spacy.tagger.idioms.saved_head import SavedHead

# For each word. The other two are set where a find begins.
TAG_COLUMNS = {"membership": pa.float16(), "members": pa.int64(), "citation": pa.string()}
# Far below the tagger's threshold: in a list, a doubtful find only stands further down.
_LEAST_CONFIDENCE = 0.1
_FLAGS = ("space_after", "is_punct", "starts_sentence")


class Tagged(NamedTuple):
    """The `TAG_COLUMNS`, or the head's reason to refuse the encoder."""

    columns: dict[str, pa.Array] | None
    seconds: float
    refusal: str = ""

    @classmethod
    def of(
        cls, membership: np.ndarray, start: np.ndarray, bits: np.ndarray, citations: np.ndarray
    ) -> Self:
        members, citation = np.zeros(len(membership), np.int64), np.full(len(membership), None)
        members[start], citation[start] = bits, citations
        arrays = membership.astype(np.float16), members, citation
        pairs = zip(TAG_COLUMNS.items(), arrays, strict=True)
        return cls({name: pa.array(values, kind) for (name, kind), values in pairs}, 0.0)


class TaggingTask(NamedTuple):
    columns: dict[str, np.ndarray]
    lang: str
    head: SavedHead | None

    @classmethod
    def cut_from(cls, shard: Shard, words: np.ndarray, head: SavedHead | None) -> Self:
        columns = {name: shard.column(name)[words] for name in _FLAGS}
        columns["text"] = shard.forms[shard.form[words]]
        if shard.has("lemma"):
            lemmas, codes = shard.coded("lemma")
            columns["lemma"] = lemmas[codes[words]]
        return cls(columns, shard.lang, head)

    @property
    def text(self) -> Words:
        n_words = len(self.columns["text"])

        def read(name: str) -> np.ndarray:
            blank = np.zeros(n_words, int) if name == "document" else np.full(n_words, "", object)
            return self.columns.get(name, blank)

        return Words(read, Lexicon(self.lang))

    def opening(self, n_words: int) -> Self:
        return self._replace(columns={name: own[:n_words] for name, own in self.columns.items()})

    def run(self, engine: Engine) -> Tagged:
        from kpx_spacy.tagger.idioms.finder import IdiomFinder, idioms_of

        try:
            finder = IdiomFinder(self.lang, engine, self.head)
        except UnfitHead as error:
            # As a result, since an error would not keep its class on the way from a cluster.
            return Tagged(None, 0.0, str(error))
        start, text = time.perf_counter(), self.text
        scores = finder.scores(text)
        found = idioms_of(text, scores, _LEAST_CONFIDENCE)
        assert found.members is not None
        tagged = Tagged.of(scores.membership, found.start, found.members, found.citation)
        return tagged._replace(seconds=time.perf_counter() - start)
