"""From a job to its list of key phrases, by the measure that the user chose."""

from kpx_spacy.corpus.filters import candidate_table, minimum_count
from kpx_spacy.corpus.job import Job, RankedList
from kpx_spacy.corpus.keyphrases.columns import count_columns
from kpx_spacy.corpus.keyphrases.reference import count_reference
from kpx_spacy.corpus.keyphrases.terms import term_factors
from kpx_spacy.corpus.ngrams import Ngrams
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.errors import KpxError, check_choice

_USUAL_MIN_COUNT = 2
DEFAULT_MEASURE = "terms"


def check_keyphrase_settings(settings: RankSettings) -> None:
    check_choice("keyness measure", settings.keyness or DEFAULT_MEASURE, [DEFAULT_MEASURE, "llr"])


def check_keyphrase_inputs(job: Job) -> None:
    if job.settings.keyness == "llr" and job.background is None:
        raise KpxError("--keyness llr needs --background.")


def rank_keyphrases(job: Job) -> RankedList:
    measure = job.settings.keyness or DEFAULT_MEASURE
    min_count = minimum_count(job, _USUAL_MIN_COUNT)
    ngrams = Ngrams(
        job.corpus,
        job.new_scratch(),
        min_count=min_count,
        max_words=job.settings.max_words,
        by_lemma=job.groups_by_lemma(by_default=False),
    )
    table = candidate_table(job, ngrams, min_count=min_count, min_words=1, with_names=True)
    reference = count_reference(ngrams, job.background)
    factors = term_factors(job, ngrams, reference, table.index.to_numpy())
    table = table.join(factors).join(count_columns(job, ngrams, reference, table))
    if measure == "llr":
        table["score"] = table["G2"]
    method = {"measure": measure, "min_count": min_count, "by_lemma": ngrams.by_lemma}
    return RankedList(table, ngrams, method)
