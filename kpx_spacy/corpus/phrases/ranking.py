"""From a job to its list of phrases, by the measure that the user chose."""

from kpx_spacy.corpus.filters import candidate_table, minimum_count, passing
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.phrases.named_measures import COUNT_MEASURES, count_scores, model_scores
from kpx_spacy.corpus.phrases.units import unit_scores
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.mlm.evidence import PHRASENESS_MEASURES, Phraseness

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
    ngrams = Ngrams(
        job.corpus,
        job.new_scratch(),
        min_count=min_count,
        max_words=job.settings.max_words,
        by_lemma=job.groups_by_lemma(by_default=measure == DEFAULT_MEASURE),
    )
    table = candidate_table(job, ngrams, min_count=min_count, min_words=2, with_names=False)
    ids = table.index.to_numpy()
    if measure in COUNT_MEASURES:
        scores = count_scores(ngrams, ids, measure)
    elif measure == DEFAULT_MEASURE:
        scores = unit_scores(job, ngrams, table)
    else:
        scores = model_scores(job, ngrams, ids, measure)
    ids = passing(
        scores.index.to_numpy(),
        scores["score"].notna(),
        "The model knows none of the candidates' words. Choose one for the language with --model.",
    )
    table = table.loc[ids].join(scores).assign(dp=job.dispersion(ngrams, ids).gries_dp())
    method = {"measure": measure, "min_count": min_count, "by_lemma": ngrams.by_lemma}
    return RankedList(table, ngrams, method)
