"""Tomokiyo and Hurst (2003), "A language model approach to keyphrase extraction".

The caller leaves stop words out of the counts, and applies the noun-phrase filter to the result.
"""

from typing import NamedTuple

import numpy as np

from kpx_spacy.measures.association import binomial_likelihood_ratio, phrase_likelihood_ratio
from kpx_spacy.measures.keyness import Floats
from kpx_spacy.measures.ngram_counts import Ids, NgramCounts
from kpx_spacy.measures.phraseness import pointwise_kl
from kpx_spacy.measures.smoothing import SmoothedModel


class NgramScores(NamedTuple):
    """The two qualities of a key phrase, one value for each n-gram."""

    phraseness: Floats
    informativeness: Floats

    @property
    def score(self) -> Floats:
        return self.phraseness + self.informativeness


def language_model_scores(
    ngrams: Ids, foreground: NgramCounts, background: SmoothedModel
) -> NgramScores:
    """Pointwise KL of foreground n-grams against independent words and against the background.

    All rows have one length. A single word has a phraseness of 0.
    """

    def log_p(rows: Ids) -> Floats:
        return np.log2(foreground.count(rows) / foreground.n_words)

    dependent = log_p(ngrams)
    independent = np.sum([log_p(words[:, None]) for words in ngrams.T], axis=0)
    return NgramScores(
        pointwise_kl(dependent, independent),
        pointwise_kl(dependent, background.log_probability(ngrams)),
    )


def likelihood_ratio_scores(
    ngrams: Ids, foreground: NgramCounts, background: NgramCounts
) -> NgramScores:
    """The paper's baseline: a binomial likelihood ratio for each quality.

    The paper fits a weight for each on rated phrases; `score` weighs them equally.
    """
    frequency, n_words = foreground.count(ngrams), foreground.n_words
    start, last = foreground.count(ngrams[:, :-1]), foreground.count(ngrams[:, -1:])
    return NgramScores(
        phrase_likelihood_ratio(frequency, start, last, n_words),
        binomial_likelihood_ratio(frequency, n_words, background.count(ngrams), background.n_words),
    )


def extend_phrases(
    foreground: NgramCounts, background: SmoothedModel, *, min_count: int = 5
) -> list[Ids]:
    """The method's candidates: an array of n-grams for each length from two words up.

    The seeds are the pairs with a positive score (the paper names no threshold). A longer phrase
    is a candidate if the two shorter ones that overlap in it are. All occur `min_count` times.
    """
    if len(foreground.tables) < 2:
        return []
    shorter, *longer = foreground.tables[1:]
    is_kept = shorter.counts >= min_count
    pairs = shorter.ngrams[is_kept]
    is_kept[is_kept.copy()] = language_model_scores(pairs, foreground, background).score > 0
    candidates = [shorter.ngrams[is_kept]]
    for table in longer:
        starts = shorter.look_up(table.ngrams[:, :-1], is_kept, False)
        ends = shorter.look_up(table.ngrams[:, 1:], is_kept, False)
        shorter, is_kept = table, starts & ends & (table.counts >= min_count)
        candidates.append(table.ngrams[is_kept])
    return candidates
