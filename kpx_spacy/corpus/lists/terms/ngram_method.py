"""Tomokiyo and Hurst's method and its baseline, on a corpus's types."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kpx_spacy.compute.budget import current_budget
from kpx_spacy.corpus.columns.reference import Reference
from kpx_spacy.corpus.counting.filters import passing
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.measures.ngram_counts import Ids, NgramCounts, NgramTable
from kpx_spacy.measures.ngram_model import (
    NgramScores,
    extend_phrases,
    language_model_scores,
    likelihood_ratio_scores,
)
from kpx_spacy.measures.smoothing import AddDeltaModel, KatzModel, SmoothedModel
from kpx_spacy.text.term_shape import is_noun_phrase

NGRAM_MEASURES = ("ngram", "ngram-add-delta", "ngram-llr")
# Unlike the other measures, these hold their tables of n-grams in memory.
_BYTES_PER_TYPE, _BYTES_PER_KATZ_ROW = 250, 200


class NgramMethod:
    """Both corpora as tables of word ids. A word's id is its type; the background's follow."""

    def __init__(self, ngrams: Ngrams, reference: Reference, background: StoredCorpus) -> None:
        self._ngrams, self._background = ngrams, background
        current_budget().check_room(
            _BYTES_PER_TYPE * len(ngrams),
            f"The n-gram method's tables of {len(ngrams):,} types",
            "choose another --keyness or a higher --min-count",
        )
        self._lengths = ngrams.table["n_tokens"].to_numpy(np.int64)
        self._foreground = self._counts(ngrams.table["frequency"].to_numpy(), ngrams.corpus.n_words)
        self._shared = self._counts(reference.frequency, reference.n_words)
        shards = (shard for corpus in (ngrams.corpus, background) for shard in corpus)
        words = [np.unique(mix(shard.keys(ngrams.by_lemma), 0)) for shard in shards]
        frequent = ngrams.table["key"].to_numpy()[self._lengths == 1]
        self._vocabulary = pd.Index(np.concatenate([frequent, *words])).unique()

    def add_delta_model(self) -> SmoothedModel:
        # It reads only the counts of a phrase's own beginnings, and those are all types.
        return AddDeltaModel(self._shared, len(self._vocabulary))

    def katz_model(self) -> SmoothedModel:
        """From all of the background's n-grams that hold no stop word or punctuation."""
        parts, n_bytes = [], _BYTES_PER_TYPE * len(self._ngrams)
        n_shards = len(self._background.files)
        for shard in self._background:
            words = self._vocabulary.get_indexer(mix(shard.keys(self._ngrams.by_lemma), 0))
            words[shard.is_stop | shard.is_break] = -1
            words = np.insert(words, shard.sentence_bounds[1:], -1)
            parts.append(NgramCounts.from_word_ids(words, self._lengths.max()).tables)
            n_bytes += _BYTES_PER_KATZ_ROW * sum(len(table.counts) for table in parts[-1])
            current_budget().check_room(
                n_bytes,
                f"The n-grams of the first {len(parts) / n_shards:.0%} of the background",
                "use --keyness ngram-add-delta",
            )
        tables = [
            NgramTable(
                np.concatenate([t.ngrams for t in same]), np.concatenate([t.counts for t in same])
            )
            for same in zip(*parts, strict=True)
        ]
        return KatzModel(
            NgramCounts(tables, n_words=self._background.n_words), len(self._vocabulary)
        )

    def scores(self, ids: np.ndarray, model: SmoothedModel) -> pd.DataFrame:
        return self._table(ids, lambda rows: language_model_scores(rows, self._foreground, model))

    def baseline_scores(self, ids: np.ndarray) -> pd.DataFrame:
        return self._table(
            ids, lambda rows: likelihood_ratio_scores(rows, self._foreground, self._shared)
        )

    def is_extended(self, ids: np.ndarray, model: SmoothedModel) -> np.ndarray:
        """Whether each is a word, or grows from overlapping pairs that score above 0."""
        is_reached = self._lengths[ids] == 1
        for rows in extend_phrases(self._foreground, model, min_count=1):
            chosen, table = self._lengths[ids] == rows.shape[1], NgramTable(rows)
            is_reached[chosen] = table.look_up(
                self._rows(ids[chosen], rows.shape[1]), table.counts, 0
            )
        return is_reached

    def _table(self, ids: np.ndarray, formula: Callable[[Ids], NgramScores]) -> pd.DataFrame:
        values = np.empty((len(ids), 3))
        for length in np.unique(self._lengths[ids]):
            chosen = self._lengths[ids] == length
            scores = formula(self._rows(ids[chosen], length))
            values[chosen] = np.transpose([scores.score, scores.informativeness, scores.phraseness])
        return pd.DataFrame(values, index=ids, columns=["score", "keyness", "phraseness"])

    def _counts(self, frequency: np.ndarray, n_words: float) -> NgramCounts:
        tables = []
        for length in range(1, self._lengths.max() + 1):
            ids = np.flatnonzero(self._lengths == length)
            tables.append(NgramTable(self._rows(ids, length), frequency[ids]))
        return NgramCounts(tables, n_words=n_words)

    def _rows(self, ids: np.ndarray, length: int) -> Ids:
        return np.stack([self._ngrams.stretch(ids, place, 1) for place in range(length)], axis=1)


def ngram_scores(
    ngrams: Ngrams, reference: Reference, background: StoredCorpus, ids: np.ndarray, measure: str
) -> pd.DataFrame:
    """The whole method: no stop words, phrase extension, and noun phrases if there are tags."""
    otherwise = "The n-gram method keeps none of the candidates. Lower --min-count."
    ids = passing(ids, ngrams.mean(_holds_stop_word, ids) == 0, otherwise)
    if ngrams.corpus.lexicon.has("pos"):
        ids = passing(ids, ngrams.mean(is_noun_phrase, ids) >= 0.5, otherwise)
    method = NgramMethod(ngrams, reference, background)
    if measure == "ngram-llr":
        return method.baseline_scores(ids)
    model = method.katz_model() if measure == "ngram" else method.add_delta_model()
    return method.scores(passing(ids, method.is_extended(ids, model), otherwise), model)


def _holds_stop_word(found: Occurrences) -> np.ndarray:
    return found.any(found.shard.is_stop | found.shard.is_break)
