"""From a job to its list of key phrases, by the measure that the user chose."""

import logging
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from kpx_spacy.corpus.columns.keyness import COUNT_MEASURES, count_columns
from kpx_spacy.corpus.columns.reference import count_reference
from kpx_spacy.corpus.counting.filters import FilteredTypes, NothingPasses, rows_of
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.lists.terms.candidates import JUDGED_WORDS, TermCandidates
from kpx_spacy.corpus.lists.terms.default_measure import TermEvidence, chance
from kpx_spacy.corpus.lists.terms.model_measures import MODEL_MEASURES, ModelScores
from kpx_spacy.corpus.lists.terms.ngram_method import NGRAM_MEASURES, ngram_scores
from kpx_spacy.corpus.lists.terms.underuse import Underuse
from kpx_spacy.corpus.scoring.contexts import Sampling
from kpx_spacy.corpus.scoring.forecast import PIECES_PER_WORD, UNKNOWN_WORK, Work
from kpx_spacy.corpus.scoring.rounds import sample_size
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.settings import RankSettings
from kpx_spacy.text.general_language import describe_general_language

log = logging.getLogger(__name__)

DEFAULT_MEASURE = "terms"
_USUAL_MIN_COUNT = 2
# One for the word classes, and half as much again for the meanings of words.
_PASSES_OVER_SAMPLE = 1.5
# Some ten million words of prose have so many occurrences of candidates.
_MOST_OCCURRENCES_FOR_ALL = 5_000_000
_COMPARISONS = COUNT_MEASURES.keys() - {"tf-idf"}
_NEED_A_CORPUS = {"text-dispersion", *NGRAM_MEASURES}
# What a foreground model is asked when it does not decide the ranking.
_ROWS_FOR_THE_MODELS, _CONTEXTS_FOR_THE_MODELS = 200, 2


def check(settings: RankSettings) -> None:
    measure = settings.keyness or DEFAULT_MEASURE
    choices = [DEFAULT_MEASURE, *COUNT_MEASURES, *NGRAM_MEASURES, *MODEL_MEASURES]
    check_choice("keyness measure", measure, choices)
    if measure in MODEL_MEASURES and not settings.foreground_model:
        raise KpxError(
            f"--keyness {measure} compares two models. Train one on the corpus with "
            "`kpx finetune`, and name its folder with --foreground-model."
        )


def check_keyphrase_inputs(job: Job) -> None:
    """Refuse a measure that lacks its background or model, before any list is scored."""
    measure = job.settings.keyness
    if "keyphrases" not in job.settings.lists:
        return
    if measure in _NEED_A_CORPUS and not isinstance(job.background, StoredCorpus):
        raise KpxError(
            f"--keyness {measure} needs the texts of a background corpus, not just word "
            "frequencies. Name one with --background, or split the corpus with --where."
        )
    if measure in _COMPARISONS and job.background is None:
        raise KpxError(
            f"--keyness {measure} needs real counts to compare with. Name a corpus or a "
            "frequency list with --background, split the corpus with --where, or leave out "
            "--keyness to rank against general word frequencies."
        )
    if job.settings.foreground_model:
        job.model_pair()


def planned_work(job: Job) -> Work:
    if job.settings.foreground_model:
        return UNKNOWN_WORK
    if (job.settings.keyness or DEFAULT_MEASURE) != DEFAULT_MEASURE:
        return Work()
    n_words = min(job.corpus.n_words, JUDGED_WORDS) * _PASSES_OVER_SAMPLE
    return Work(job.encoding_prober(), n_words * PIECES_PER_WORD)


def rank(job: Job) -> RankedList:
    measure = job.settings.keyness or DEFAULT_MEASURE
    is_default = measure == DEFAULT_MEASURE
    terms = TermCandidates(
        job.corpus, job.settings.max_words, job.encoder() if is_default else None
    )
    ngrams = count_terms(job, terms) if is_default else _count_all(job)
    candidates = FilteredTypes(job.filters, ngrams)
    there = ngrams.elsewhere(job.background) if isinstance(job.background, StoredCorpus) else None
    reference = count_reference(ngrams, job.background, there)
    # A count measure's score is one of the count columns.
    ids, scores = candidates.ids, pd.DataFrame(index=candidates.ids)
    if is_default:
        scores = TermEvidence(ngrams, terms, reference, ids, job.parts).table(job.encoder())
    elif measure in NGRAM_MEASURES:
        assert isinstance(job.background, StoredCorpus)
        scores = ngram_scores(ngrams, reference, job.background, ids, measure)
    elif measure in MODEL_MEASURES:
        scores = ModelScores(job.model_pair(), ngrams, measure).table(
            ids, job.settings.max_contexts
        )
    if "shape" not in scores:
        shape = chance(terms.shape_odds(ngrams, scores.index.to_numpy()))
        scores = scores.assign(phraseness=scores.get("phraseness", shape), shape=shape)

    def complete(table: pd.DataFrame, counts: DocumentCounts) -> pd.DataFrame:
        own = rows_of(scores, counts.ids)
        if measure in COUNT_MEASURES:
            table["score"] = table["keyness"] = np.nan
        for name, values in (
            *own.items(),
            *count_columns(job.parts, reference, table, counts).items(),
        ):
            table[name] = values
        return _scored(table, measure)

    underused = []
    if measure in _COMPARISONS and job.background is not None:
        rare = Underuse(ngrams, job.background, job.filters, job.parts).add(there)
        underused = [_scored(rows, measure) for rows in rare]

    def tables() -> Iterator[pd.DataFrame]:
        return filter(len, chain(candidates.rows(scores.index.to_numpy(), complete), underused))

    rows = tables()
    if job.settings.foreground_model and measure not in MODEL_MEASURES:
        best = _model_keyness_of_best(job.model_pair(), ngrams, _at_least_one(rows, measure))
        rows = (table.join(best) for table in tables())
    method = {"measure": measure, "min_count": ngrams.min_count, "by_lemma": ngrams.by_lemma}
    if is_default:
        method["cut"] = int(scores["above_cut"].sum())
        log.info("Key phrases: the list is best cut after row %s.", f"{method['cut']:,}")
    if is_default and job.background is None:
        method["reference"] = describe_general_language(job.corpus.lexicon.lang)
    return RankedList(_at_least_one(rows, measure), ngrams, method, in_background=there)


def count_terms(job: Job, terms: TermCandidates) -> Ngrams:
    """The well-formed candidates however rare, unless there are more than memory should hold."""
    corpus, filters = job.corpus, job.filters
    usual = 1 if terms.count() <= _MOST_OCCURRENCES_FOR_ALL else _USUAL_MIN_COUNT
    by_lemma = filters.by_lemma(corpus, by_default=corpus.lexicon.language.nouns_have_cases)
    min_count = filters.min_count(corpus, usual)
    return filters.count(corpus, min_count, by_lemma=by_lemma, reach=terms.reach)


def _count_all(job: Job) -> Ngrams:
    corpus, filters = job.corpus, job.filters
    by_lemma = filters.by_lemma(corpus, by_default=False)
    return filters.count(corpus, filters.min_count(corpus, _USUAL_MIN_COUNT), by_lemma=by_lemma)


def _scored(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The rows that have a score."""
    if measure in COUNT_MEASURES:
        table["score"] = table["keyness"] = table[COUNT_MEASURES[measure]]
    return table[table["score"].notna()] if table["score"].hasnans else table


def _at_least_one(tables: Iterator[pd.DataFrame], measure: str) -> Iterator[pd.DataFrame]:
    if (first := next(tables, None)) is None:
        raise NothingPasses(
            "The model knows none of the candidates' words. Choose another with --model."
            if measure in MODEL_MEASURES
            else "The frequency list counts nothing of these lengths. Lower --min-words."
        )
    return chain([first], tables)


def _model_keyness_of_best(
    pair: tuple[Sampling, Sampling], ngrams: Ngrams, tables: Iterator[pd.DataFrame]
) -> pd.DataFrame:
    tops = (
        table["score"][table["distinct"] > 0].nlargest(_ROWS_FOR_THE_MODELS) for table in tables
    )
    best = pd.concat(tops).nlargest(_ROWS_FOR_THE_MODELS).index.to_numpy()
    contexts = sample_size(pair[0].max_contexts, _CONTEXTS_FOR_THE_MODELS)
    scores = ModelScores(pair, ngrams, "model-log-ratio").table(best, contexts)
    return pd.DataFrame(
        {"model_keyness": scores["keyness"], "contexts": scores["contexts"].astype("Int64")}
    )
