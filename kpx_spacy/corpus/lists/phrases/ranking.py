"""From a job to its list of phrases, by the measure that the user chose."""

from functools import partial

import pandas as pd

from kpx_spacy.corpus.counting.filters import FilteredTypes, passing, rows_of
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.lists.phrases.named_measures import COUNT_MEASURES, count_scores, model_scores
from kpx_spacy.corpus.lists.phrases.units import find_units, unit_scores
from kpx_spacy.corpus.scoring.forecast import UNKNOWN_WORK, Work
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.mlm.evidence import PHRASENESS_MEASURES, Phraseness
from kpx_spacy.settings import RankSettings

_USUAL_MIN_COUNT = 5
DEFAULT_MEASURE = "units"
# What screening and scoring come to in a corpus of 250,000 words, and at most.
_PIECES_PER_WORD, _MOST_PIECES = 1.3, 650_000


def check(settings: RankSettings) -> None:
    measure = settings.phraseness or DEFAULT_MEASURE
    check_choice(
        "phraseness measure", measure, [DEFAULT_MEASURE, *PHRASENESS_MEASURES, *COUNT_MEASURES]
    )
    variant = Phraseness(direction=settings.direction, subphrases=settings.subphrases)
    if measure not in PHRASENESS_MEASURES and variant != Phraseness():
        raise KpxError(
            "--direction and --subphrases vary the thesis's measures. "
            "Name one, as in --phraseness npmi."
        )


def planned_work(job: Job) -> Work:
    measure = job.settings.phraseness or DEFAULT_MEASURE
    if measure in COUNT_MEASURES:
        return Work()
    if measure != DEFAULT_MEASURE or job.settings.max_contexts != "auto":
        return UNKNOWN_WORK
    return Work(job.prober(), min(_PIECES_PER_WORD * job.corpus.n_words, _MOST_PIECES))


def shortlist(job: Job) -> RankedList:
    """The rows, without their scores."""
    measure, ngrams, candidates = _candidates(job)
    ids = find_units(ngrams, candidates.ids)[0] if measure == DEFAULT_MEASURE else candidates.ids
    return RankedList(candidates.rows(ids, lambda table, _: table), ngrams, {})


def _candidates(job: Job) -> tuple[str, Ngrams, FilteredTypes]:
    filters, measure = job.filters, job.settings.phraseness or DEFAULT_MEASURE
    by_lemma = filters.by_lemma(job.corpus, by_default=measure == DEFAULT_MEASURE)
    min_count = filters.min_count(job.corpus, _USUAL_MIN_COUNT)
    ngrams = filters.count(job.corpus, min_count, by_lemma=by_lemma)
    return measure, ngrams, FilteredTypes(filters, ngrams, min_words=2, with_names=False)


def rank(job: Job) -> RankedList:
    measure, ngrams, candidates = _candidates(job)
    settings, ids = job.settings, candidates.ids
    if measure in COUNT_MEASURES:
        score = partial(count_scores, ngrams, measure)
    else:
        if measure == DEFAULT_MEASURE:
            scores = unit_scores(job.sampling(), partial(job.sampling, rough=True), ngrams, ids)
        else:
            phraseness = Phraseness(measure, settings.direction, settings.subphrases)
            scores = model_scores(job.sampling(), ngrams, ids, phraseness)
        ids = passing(
            scores.index.to_numpy(),
            scores["score"].notna(),
            "The model knows none of the candidates' words. "
            "Choose one for the language with --model.",
        )
        score = partial(rows_of, scores)

    def complete(table: pd.DataFrame, counts: DocumentCounts) -> pd.DataFrame:
        return table.join(score(counts.ids)).assign(dp=job.parts.dispersion(counts).gries_dp())

    method = {"measure": measure, "min_count": ngrams.min_count, "by_lemma": ngrams.by_lemma}
    return RankedList(candidates.rows(ids, complete), ngrams, method)
