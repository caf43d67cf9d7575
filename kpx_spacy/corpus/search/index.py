"""A stored corpus, held ready for one search after another."""

import threading
from functools import cached_property, partial

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.compute.budget import Budget, current_budget, within
from kpx_spacy.corpus.search.matches import Matches
from kpx_spacy.corpus.search.vocabulary import Reading, Vocabulary, readings_of
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError
from kpx_spacy.text.words import remembered

_BYTES_PER_TOKEN = 40
# A run's corpus and its background each have an index.
_SHARE_OF_MEMORY = 0.3
_READINGS = "readings"


class Index:
    """Shards stay in memory until their share of it is full. The rest are read at each use."""

    def __init__(self, corpus: StoredCorpus, memory: int | None = None) -> None:
        self.corpus, self.numbers = corpus, range(len(corpus.files))
        self._budget = Budget(memory or current_budget().memory)
        self._room = int(_SHARE_OF_MEMORY * self._budget.memory) // _BYTES_PER_TOKEN
        self._kept: dict[int, Shard] = {}
        self._vocabulary: Vocabulary | None = None
        self._renumbering: dict[int, np.ndarray] = {}
        self._lock = threading.RLock()

    def shard(self, number: int) -> Shard:
        with self._lock:
            if number in self._kept:
                return self._kept[number]
            # With no scratch folder, since the index may outlive a run.
            with within(self._budget):
                shard = self.corpus.shard(number)
            if len(shard) <= self._room:
                self._kept[number], self._room = shard, self._room - len(shard)
            return shard

    @property
    def vocabulary(self) -> Vocabulary:
        """Its first use reads the whole corpus. The lines of a listed row do without it."""
        with self._lock:
            if self._vocabulary is None:
                self._vocabulary = self._read_vocabulary()
            return self._vocabulary

    def prepare(self) -> None:
        """Work out all that is otherwise left to its first use."""
        _ = self.vocabulary.lemma, self.vocabulary.alphabetical, self._all_word_counts
        for shard in list(self._kept.values()):
            _ = continues_word(shard), text_offsets(shard), shard.is_repeat
            _ = word_tokens(shard), words_before(shard), shard.document, shard.sentence_bounds

    def require(self, annotation: str) -> None:
        """Refuse a corpus that has no `lemma`, or no `pos`."""
        lexicon = self.corpus.lexicon
        if not (lexicon.knows_lemmas if annotation == "lemma" else lexicon.has(annotation)):
            raise KpxError(
                f"This needs {'tags' if annotation == 'pos' else 'lemmas'}, and the corpus has "
                "none. Run `kpx rank` with a pipeline such as --pipeline en_core_web_sm."
            )

    def readings(self, shard: Shard) -> np.ndarray:
        """Each token's index in the `vocabulary`, which must have been read."""
        renumbering = self._renumbering[shard.number]
        return shard.memo.get(_READINGS, lambda: renumbering[readings_of(shard)[1]])

    def documents(self, matches: Matches) -> np.ndarray:
        """The number of each match's document."""
        documents = np.empty(matches.size, dtype=np.int64)
        for number, places, own in matches.by_shard():
            documents[places] = self.shard(number).document[own.start]
        return documents

    def word_counts(self, documents: np.ndarray | None) -> np.ndarray:
        """How often each reading is a word in the chosen documents, or in all."""
        return self._all_word_counts if documents is None else self._count_words(documents)

    @cached_property
    def _all_word_counts(self) -> np.ndarray:
        return self._count_words(None)

    def _count_words(self, documents: np.ndarray | None) -> np.ndarray:
        counts = np.zeros(len(self.vocabulary), dtype=np.int64)
        for shard in map(self.shard, self.numbers):
            is_word = ~shard.is_punct
            if documents is not None:
                is_word &= documents.take(shard.document)
            counts += np.bincount(self.readings(shard)[is_word], minlength=len(counts))
        return counts

    def _read_vocabulary(self) -> Vocabulary:
        numbers: dict[Reading, int] = {}
        for shard in map(self.shard, self.numbers):
            readings, codes = readings_of(shard)
            own = np.fromiter((numbers.setdefault(r, len(numbers)) for r in readings), np.int32)
            self._renumbering[shard.number] = own
            shard.memo.get(_READINGS, partial(own.take, codes))
        return Vocabulary(numbers, self.corpus.lexicon)


@remembered
def continues_word(shard: Shard) -> np.ndarray:
    return shard.continues_word


@remembered
def word_tokens(shard: Shard) -> np.ndarray:
    """The tokens that are not punctuation."""
    return np.flatnonzero(~shard.is_punct).astype(np.int32)


@remembered
def words_before(shard: Shard) -> np.ndarray:
    """How many of `word_tokens` come before each token, and then their number."""
    return running_total(~shard.is_punct).astype(np.int32)


@remembered
def text_offsets(shard: Shard) -> np.ndarray:
    """The characters before each token, and then those of the whole shard."""
    sizes = np.fromiter(map(len, shard.forms), dtype=np.int64, count=len(shard.forms))
    return running_total(sizes[shard.form] + shard.space_after).astype(np.int32)
