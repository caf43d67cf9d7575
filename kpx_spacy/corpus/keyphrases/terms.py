"""The default ranking."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.keyphrases.general_language import general_probabilities
from kpx_spacy.corpus.keyphrases.reference import Reference, type_texts
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.types import Occurrences


def term_factors(job: Job, ngrams: Ngrams, reference: Reference, ids: np.ndarray) -> pd.DataFrame:
    distinct = ngrams.table["distinct"].to_numpy()
    words = np.flatnonzero(ngrams.table["n_tokens"] == 1)
    expected = np.full(len(ngrams), np.nan)
    expected[words] = general_probabilities(type_texts(ngrams, words), job.corpus.lexicon.lang)
    if job.background is not None:
        expected = (reference.distinct + 0.5) / reference.n_distinct_words
    ratio = np.log2(distinct / job.corpus.n_distinct_words / expected)
    keyness = np.nan_to_num(np.nanmean(ngrams.word_values(ids, ratio), axis=1))
    phraseness = ngrams.mean(_is_free, ids)
    score = keyness * phraseness * np.log2(1 + distinct[ids])
    return pd.DataFrame({"score": score, "keyness": keyness, "phraseness": phraseness}, index=ids)


def _is_free(found: Occurrences) -> np.ndarray:
    shard = found.shard
    is_gap = shard.is_stop | shard.is_break
    before = (np.roll(is_gap, 1) | shard.starts_sentence)[found.start]
    after = np.roll(is_gap | shard.starts_sentence, -1)[found.end - 1]
    return before & after & ~is_gap[found.start] & ~is_gap[found.end - 1]
