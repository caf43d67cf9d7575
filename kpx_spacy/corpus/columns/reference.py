"""How often a corpus's n-grams occur in its background corpus or frequency list."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from unicodedata import category

import numpy as np
import pyarrow as pa

from kpx_spacy.compute.sorting import Columns, Groups, grouped
from kpx_spacy.corpus.counting.ngrams import Ngrams, spelling
from kpx_spacy.corpus.counting.tallies import commonest, count_by_document
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.strings import with_spaced
from kpx_spacy.readers.frequency_lists import FrequencyList
from kpx_spacy.text.spelling import normalised


@dataclass(frozen=True)
class Reference:
    """One entry for each n-gram type. Whatever the background does not tell is NaN."""

    frequency: np.ndarray
    distinct: np.ndarray  # occurrences in distinct sentences
    range: np.ndarray
    n_words: float = np.nan
    n_distinct_words: float = np.nan
    n_documents: float = np.nan


def count_reference(
    ngrams: Ngrams, background: StoredCorpus | FrequencyList | None, there: Types | None = None
) -> Reference:
    """`there` is given the occurrences in a background corpus."""
    if isinstance(background, StoredCorpus):
        return _count_in_corpus(ngrams, background, there)
    if isinstance(background, FrequencyList):
        return _look_up_in_list(ngrams, background)
    return Reference(*np.broadcast_to(np.nan, (3, len(ngrams))))


def _count_in_corpus(ngrams: Ngrams, background: StoredCorpus, there: Types | None) -> Reference:
    find = ngrams.finder_elsewhere()

    def matches(shard: Shard) -> Columns:
        """How often (`n`) the type `key` occurs in a `document`, and how often in `new` text."""
        found = find(shard)
        if there is not None:
            there.record(found)
        document = shard.document[found.start]
        pairs = Groups(found.type, document)
        counts = {"key": found.type[pairs.first], "document": document[pairs.first]}
        counts |= {"n": pairs.sizes, "new": pairs.sum(~shard.is_repeat[found.start])}
        return {name: values.astype(np.int32) for name, values in counts.items()}

    def add_up(rows: Columns) -> tuple[np.ndarray, list[np.ndarray]]:
        types, by_document = Groups(rows["key"]), count_by_document(rows)
        return by_document.ids, [types.sum(rows["n"]), types.sum(rows["new"]), by_document.range]

    counts = np.zeros((3, len(ngrams)))
    for ids, own in grouped(matches, background, add_up, ngrams.scratch):
        counts[:, ids] = own
    sizes = background.n_words, background.n_distinct_words, len(background.document_words)
    return Reference(counts[0], counts[1], counts[2], *sizes)


class ListCounts:
    """A frequency list, with its entries normalised as the corpus's words are."""

    def __init__(self, entries: FrequencyList, lexicon: CorpusLexicon, by_lemma: bool) -> None:
        self._lexicon, self._by_lemma = lexicon, by_lemma
        self._has_case = any(entry != entry.lower() for entry in entries.counts)
        self._range_if_absent = 0 if entries.ranges else np.nan
        self.counts: dict[str, float] = {}
        self.ranges: dict[str, float] = {}
        self.written: dict[str, str] = {}
        for entry, count in Counter(entries.counts).most_common():
            text = self._of_entry(entry)
            # The documents of two spellings may be the same ones, so their ranges do not add up.
            is_first = self.written.setdefault(text, entry) == entry
            self.ranges[text] = entries.ranges[entry] if entries.ranges and is_first else np.nan
            self.counts[text] = self.counts.get(text, 0) + count
        self._traits = set[int | tuple[str, bool]]()
        for entry in entries.counts:
            self._traits |= _traits(entry, is_compound=False)
        for entry in entries.compounds:
            self._traits |= _traits(entry, is_compound=True)

    def spelling(self, text: str) -> str:
        """The key in `counts` for one of `type_texts`."""
        if self._by_lemma:
            text = " ".join(map(self._lexicon.lemma, text.split()))
        return text if self._has_case else text.lower()

    def look_up(self, text: str, n_tokens: int) -> tuple[float, float]:
        """The frequency and the range of one of `type_texts`."""
        key = self.spelling(text)
        traits = _traits(text, is_compound=n_tokens > text.count(" ") + 1)
        # In a list, German "Sie" inside a sentence cannot be told from "sie" at its start.
        if not traits <= self._traits or self._of_entry(text) != key:
            return np.nan, np.nan
        return self.counts.get(key, 0), self.ranges.get(key, self._range_if_absent)

    def _of_entry(self, entry: str) -> str:
        words = enumerate(entry.split())
        return self.spelling(" ".join(self._lexicon.word(w, is_initial=not n) for n, w in words))


def _look_up_in_list(ngrams: Ngrams, entries: FrequencyList) -> Reference:
    listed = ListCounts(entries, ngrams.corpus.lexicon, ngrams.by_lemma)
    frequency, range_ = np.empty((2, len(ngrams)))
    n_tokens = ngrams.table["n_tokens"].to_numpy()
    for ids, texts in _type_texts(ngrams, np.arange(len(ngrams))):
        found = map(listed.look_up, texts, n_tokens[ids].tolist(), strict=True)
        frequency[ids], range_[ids] = np.reshape(list(found), (-1, 2)).T
    return Reference(frequency, frequency, range_, entries.total, entries.total)


def _traits(text: str, *, is_compound: bool) -> set[int | tuple[str, bool]]:
    """A list with no entry of some length, or with some mark, did not count such entries."""
    marks = [m for m in normalised(text) if category(m)[0] in "PS"] or [""]
    return {text.count(" "), *((mark, is_compound) for mark in marks)}


def type_texts(ngrams: Ngrams, ids: np.ndarray) -> list[str]:
    """The word types of each of the rising `ids`, spaced as in its commonest spelling."""
    return [text for _, texts in _type_texts(ngrams, ids) for text in texts]


def _type_texts(ngrams: Ngrams, ids: np.ndarray) -> Iterator[tuple[np.ndarray, list[str]]]:
    def texts(rows: Columns) -> tuple[np.ndarray, list[str]]:
        places = commonest(rows, 1)
        return places["type"], ngrams.read(places, _in_word_types).to_pylist()

    return ngrams.gathered({"value": spelling}, ids, texts)


def _in_word_types(found: Occurrences) -> pa.Array:
    shard, word_types = found.shard, cache(found.shard.word_types)

    def written() -> pa.Array:
        return with_spaced(pa.array([word.strip() for word in word_types()[0]], pa.string()))

    codes = shard.memo.get("word_type", lambda: word_types()[1].astype(np.int32))
    return shard.spelt(shard.memo.strings("word_types", written), codes, found.start, found.end)
