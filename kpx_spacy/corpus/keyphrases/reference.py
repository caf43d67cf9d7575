"""How often a corpus's n-grams occur in its background corpus or frequency list."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.hashing import hash_spans
from kpx_spacy.corpus.lexicon import Lexicon
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.readers.frequency_lists import FrequencyList
from kpx_spacy.corpus.shard import INNER_HYPHEN, Shard
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.types import Occurrences


@dataclass(frozen=True)
class Reference:
    """One entry for each n-gram type. Whatever the background does not tell is NaN."""

    frequency: np.ndarray
    distinct: np.ndarray  # occurrences in distinct sentences
    range: np.ndarray
    n_words: float = np.nan
    n_distinct_words: float = np.nan
    n_documents: float = np.nan


def count_reference(ngrams: Ngrams, background: StoredCorpus | FrequencyList | None) -> Reference:
    if isinstance(background, StoredCorpus):
        return _count_in_corpus(ngrams, background)
    if isinstance(background, FrequencyList):
        return _look_up_in_list(ngrams, background)
    return Reference(*np.full((3, len(ngrams)), np.nan))


def _count_in_corpus(ngrams: Ngrams, background: StoredCorpus) -> Reference:
    keys = pd.Index(ngrams.table["key"])
    counts = query(
        """select type, count(*) as frequency, count_if(is_new)::bigint as "distinct",
                  count(distinct document) as range
           from rows group by type""",
        (find_matches(shard, keys, ngrams.by_lemma) for shard in background),
        ngrams.scratch,
    )
    counts = counts.set_index("type").reindex(range(len(ngrams)), fill_value=0)
    sizes = background.n_words, background.n_distinct_words, len(background.documents)
    frequency, distinct, range_ = counts.to_numpy(np.float64).T
    return Reference(frequency, distinct, range_, *sizes)


def find_matches(shard: Shard, keys: pd.Index, by_lemma: bool) -> Columns:
    """Every occurrence of `keys`. Each key's prefix is among them, so only matches are extended."""
    sentence_end = shard.sentence_bounds[shard.sentence + 1]
    start, length = np.arange(len(shard)), 1
    types, starts = [start[:0]], [start[:0]]
    while len(start):
        found = keys.get_indexer(hash_spans(shard.keys(by_lemma), start, start + length))
        start = start[found >= 0]
        types.append(found[found >= 0])
        starts.append(start)
        start, length = start[start + length < sentence_end[start]], length + 1
    start = np.concatenate(starts)
    return {
        "type": np.concatenate(types),
        "is_new": ~shard.is_repeat[start],
        "document": shard.document[start],
    }


class ListCounts:
    """A frequency list, with its entries normalised as the corpus's words are."""

    def __init__(self, entries: FrequencyList, lexicon: Lexicon, by_lemma: bool) -> None:
        self._lexicon, self._by_lemma = lexicon, by_lemma
        self._has_case = any(entry != entry.lower() for entry in entries.counts)
        self._range_if_absent = 0 if entries.ranges else np.nan
        self.counts: Counter[str] = Counter()
        self.ranges: dict[str, float] = {}
        self.written: dict[str, str] = {}
        for entry, count in Counter(entries.counts).most_common():
            text = self._of_entry(entry)
            # The documents of two spellings may be the same ones, so their ranges do not add up.
            is_first = self.written.setdefault(text, entry) == entry
            self.ranges[text] = entries.ranges[entry] if entries.ranges and is_first else np.nan
            self.counts[text] += count
        self._shapes = set(map(_shape, self.counts))

    def spelling(self, text: str) -> str:
        """The key in `counts` for one of `type_texts`."""
        if self._by_lemma:
            text = " ".join(map(self._lexicon.lemma, text.split()))
        return text if self._has_case else text.lower()

    def look_up(self, text: str) -> tuple[float, float]:
        """The frequency and the range of one of `type_texts`."""
        key = self.spelling(text)
        # In a list, German "Sie" inside a sentence cannot be told from "sie" at its start.
        if _shape(text) not in self._shapes or self._of_entry(text) != key:
            return np.nan, np.nan
        return self.counts[key], self.ranges.get(key, self._range_if_absent)

    def _of_entry(self, entry: str) -> str:
        words = enumerate(entry.split())
        return self.spelling(" ".join(self._lexicon.word(w, is_initial=not n) for n, w in words))


def _look_up_in_list(ngrams: Ngrams, entries: FrequencyList) -> Reference:
    listed = ListCounts(entries, ngrams.corpus.lexicon, ngrams.by_lemma)
    found = [listed.look_up(text) for text in type_texts(ngrams, np.arange(len(ngrams)))]
    frequency, range_ = np.array(found, dtype=np.float64).T
    return Reference(frequency, frequency, range_, entries.total, entries.total)


def _shape(text: str) -> tuple[int, bool]:
    """A list with no entry of a shape, such as two words or a hyphen, did not count that shape."""
    return text.count(" "), not text.replace(" ", "").isalnum()


def type_texts(ngrams: Ngrams, ids: np.ndarray) -> list[str]:
    """The word types of each of `ids`, spaced as in its commonest spelling."""

    def texts(found: Occurrences) -> list[str]:
        words, codes = found.shard.word_types
        words = np.where(words == INNER_HYPHEN, "-", words)
        tokens = np.concatenate([words, words + " "])[codes + len(words) * found.shard.space_after]
        bounds = zip(found.start.tolist(), found.end.tolist(), strict=True)
        return ["".join(tokens[start:end]).removesuffix(" ") for start, end in bounds]

    places = ngrams.tally(lambda found: found.shard.spelling_keys(found.start, found.end), ids)
    return ngrams.read(places, texts).set_axis(places["type"]).loc[ids].tolist()
