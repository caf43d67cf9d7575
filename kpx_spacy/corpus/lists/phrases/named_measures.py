"""Phrases scored by one published measure, with nothing completed or folded."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.scoring.contexts import Sampling
from kpx_spacy.corpus.scoring.ngram_evidence import NgramEvidence
from kpx_spacy.corpus.scoring.rounds import score_in_rounds
from kpx_spacy.measures import association
from kpx_spacy.measures.phraseness import BOUNDARY_MEASURES
from kpx_spacy.mlm.evidence import BOUNDARY_COLUMNS, Phraseness

COUNT_MEASURES = {
    "count-pmi": association.pmi,
    "count-npmi": association.npmi,
    "t-score": association.t_score,
    "log-dice": lambda frequency, words, _: association.log_dice(frequency, words),
}


def count_scores(ngrams: Ngrams, measure: str, ids: np.ndarray) -> pd.DataFrame:
    frequency = ngrams.table["frequency"].to_numpy()
    words = ngrams.word_values(ids, frequency)
    scores = COUNT_MEASURES[measure](frequency[ids], words, ngrams.corpus.n_words)
    return pd.DataFrame({"score": scores}, index=ids)


def model_scores(
    sampling: Sampling, ngrams: Ngrams, ids: np.ndarray, phraseness: Phraseness
) -> pd.DataFrame:
    """`score` and `contexts`, and for a boundary measure the log-probabilities behind them."""
    evidence = NgramEvidence(ngrams, sampling, phraseness)
    scores = score_in_rounds(
        ids,
        evidence.raise_to,
        lambda: evidence.apply(ids, phraseness.score),
        sampling.max_contexts,
        "Scoring phrases",
    )
    table = pd.DataFrame({"score": scores, "contexts": evidence.contexts(ids)}, index=ids)
    if phraseness.measure in BOUNDARY_MEASURES:
        names = BOUNDARY_COLUMNS[phraseness.direction]
        table[list(names)] = evidence.own_columns(ids, len(names))
    return table
