"""From a job to its list of phrases, by the measure that the user chose."""

from functools import partial

import pandas as pd

from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.lists.filters import Candidates, count_ngrams, minimum_count, passing, rows_of
from kpx_spacy.corpus.lists.phrases.named_measures import COUNT_MEASURES, count_scores, model_scores
from kpx_spacy.corpus.lists.phrases.units import unit_scores
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.mlm.evidence import PHRASENESS_MEASURES, Phraseness
from kpx_spacy.settings import RankSettings

_USUAL_MIN_COUNT = 5
DEFAULT_MEASURE = "units"


def check_phrase_settings(settings: RankSettings) -> None:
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


def rank_phrases(job: Job) -> RankedList:
    measure = job.settings.phraseness or DEFAULT_MEASURE
    min_count = minimum_count(job, _USUAL_MIN_COUNT)
    by_lemma = job.groups_by_lemma(by_default=measure == DEFAULT_MEASURE)
    ngrams = count_ngrams(job, min_count, by_lemma=by_lemma)
    candidates = Candidates(job, ngrams, min_count=min_count, min_words=2, with_names=False)
    ids = candidates.ids
    if measure in COUNT_MEASURES:
        score = partial(count_scores, ngrams, measure)
    else:
        scores = (
            unit_scores(job, ngrams, ids)
            if measure == DEFAULT_MEASURE
            else model_scores(job, ngrams, ids, measure)
        )
        ids = passing(
            scores.index.to_numpy(),
            scores["score"].notna(),
            "The model knows none of the candidates' words. "
            "Choose one for the language with --model.",
        )
        score = partial(rows_of, scores)

    def complete(table: pd.DataFrame, counts: DocumentCounts) -> pd.DataFrame:
        return table.join(score(counts.ids)).assign(dp=job.parts.dispersion(counts).gries_dp())

    method = {"measure": measure, "min_count": min_count, "by_lemma": by_lemma}
    return RankedList(candidates.rows(ids, complete), ngrams, method)
