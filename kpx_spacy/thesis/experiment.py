"""The thesis's rankings of one sample: every length apart, over all contexts."""

from functools import cached_property

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.reference import count_reference
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.lists.terms.model_measures import ModelScores
from kpx_spacy.corpus.lists.terms.ngram_method import NgramMethod
from kpx_spacy.corpus.scoring.contexts import ALL
from kpx_spacy.corpus.scoring.ngram_evidence import NgramEvidence
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.measures.association import pmi
from kpx_spacy.measures.keyness import log_likelihood
from kpx_spacy.mlm.evidence import Phraseness
from kpx_spacy.thesis.sample import Sample


class Experiment:
    """Each ranking is a table with a `score`, indexed by type and in no order."""

    def __init__(self, job: Job, sample: Sample) -> None:
        self._job, self._sampling = job, job.sampling(job.settings.foreground_model)
        self._ngrams = Ngrams(sample, min_count=1, max_words=job.settings.max_words, by_lemma=False)
        self._reference = count_reference(self._ngrams, job.background)
        self._frequency = self._ngrams.table["frequency"].to_numpy()

    def adaptation(self, kind: str, words: int) -> pd.DataFrame:
        """Informativeness plus phraseness, `ideal` or `simplified`."""
        scores = ModelScores(self._job.model_pair(), self._ngrams, f"thesis-{kind}")
        return scores.table(self._whole_words(words), "all")

    def original(self, words: int) -> pd.DataFrame:
        """The n-gram method with add-delta smoothing, and with nothing filtered out.

        Without a background corpus there is no informativeness, and phraseness is the score.
        """
        ids = self._of_length(words)
        if isinstance(self._job.background, StoredCorpus):
            return self._ngram_method.scores(ids, self._ngram_method.add_delta_model())
        frequency, n_words = self._frequency[ids], self._ngrams.corpus.n_words
        word_frequencies = self._ngrams.word_values(ids, self._frequency)
        phraseness = frequency / n_words * pmi(frequency, word_frequencies, n_words)
        return pd.DataFrame({"score": phraseness, "keyness": np.nan, "phraseness": phraseness}, ids)

    def word_informativeness(self) -> pd.DataFrame:
        ids = self._whole_words(1)
        ids = ids[self._ngrams.table["n_tokens"].to_numpy()[ids] == 1]
        scores = ModelScores(self._job.model_pair(), self._ngrams, "ideal")
        table = scores.table(ids, "all").drop(columns="keyness")
        table["p_fg"], table["p_bg"] = np.exp2(scores.word_log_probabilities(ids))
        return table

    def word_log_likelihood(self) -> pd.DataFrame:
        ids, reference = self._of_length(1), self._reference
        n1, f2 = self._ngrams.corpus.n_words, reference.frequency[ids]
        scores = log_likelihood(self._frequency[ids], n1, f2, reference.n_words)
        return pd.DataFrame({"score": scores}, index=ids)

    def boundary(
        self, phraseness: Phraseness, words: int, *, min_count: int = 1, names: bool = True
    ) -> pd.DataFrame:
        """Boundary phraseness. Without `names` a phrase has one capital letter at most."""
        ids = self._whole_words(words)
        ids = ids[self._frequency[ids] >= min_count]
        if not names:
            ids = ids[self._ngrams.mean(_count_capitals, ids) <= 1]
        evidence = NgramEvidence(self._ngrams, self._sampling, phraseness)
        evidence.raise_to(ids, ALL, f"Scoring {words}-grams")
        scores = evidence.apply(ids, phraseness.score)
        return pd.DataFrame({"score": scores, "contexts": evidence.contexts(ids)}, index=ids)

    def best(self, ranking: pd.DataFrame, rows: int) -> pd.DataFrame:
        """The top of a ranking, with each row's spelling and counts."""
        ranking = ranking.dropna(subset="score").nlargest(rows, "score")
        ids = ranking.index.to_numpy()
        table = self._ngrams.describe(ids)[["phrase", "frequency", "documents"]].join(ranking)
        table["background_frequency"] = pd.array(self._reference.frequency[ids], dtype="Int64")
        table["rank"] = np.arange(1, len(table) + 1)
        return table.rename(columns={"keyness": "informativeness"})

    @cached_property
    def _ngram_method(self) -> NgramMethod:
        assert isinstance(self._job.background, StoredCorpus)
        return NgramMethod(self._ngrams, self._reference, self._job.background)

    @cached_property
    def _is_split(self) -> np.ndarray:
        """A lone space piece joins the next word, so phrases that hold one count as split too."""
        holds_split_word = self._sampling.prober.holds_split_word
        return self._ngrams.mean(holds_split_word, np.arange(len(self._ngrams))) > 0.5

    def _whole_words(self, words: int) -> np.ndarray:
        ids = self._of_length(words)
        return ids[~self._is_split[ids]]

    def _of_length(self, words: int) -> np.ndarray:
        ids = np.flatnonzero(self._ngrams.table["n_words"] == words)
        return ids[self._ngrams.mean(_has_hyphen_at_edge, ids) == 0]


def _has_hyphen_at_edge(found: Occurrences) -> np.ndarray:
    """Such a hyphen adds nothing to the length, so "well-" would pass for a word."""
    return found.shard.is_inner_hyphen[found.start] | found.shard.is_inner_hyphen[found.end - 1]


def _count_capitals(found: Occurrences) -> np.ndarray:
    return np.array(
        [sum(map(str.isupper, text)) for text in found.shard.texts(found.start, found.end)]
    )
