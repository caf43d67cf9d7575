"""The weights of the default key phrase ranking, by logistic regression on lists of gold terms."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from kpx_spacy.compute.database import shared_database
from kpx_spacy.corpus.columns.reference import count_reference
from kpx_spacy.corpus.counting.filters import FilteredTypes
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.intake import take_in
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.lists.terms.candidates import TermCandidates
from kpx_spacy.corpus.lists.terms.default_measure import BITS, TermEvidence
from kpx_spacy.corpus.lists.terms.ranking import count_terms
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.settings import RankSettings
from kpx_spacy.store.output_folder import open_store
from kpx_spacy.text.spelling import lowered
from kpx_spacy.text.term_shape import SHAPE_BITS, shape_traits


def fitted_weights(corpora: Sequence[tuple[str, Path]], work: Path) -> dict[str, float]:
    """In bits, rounded as the shipped ones are. Each corpus is a language and a file."""
    tables, is_term = [], []
    for lang, path in corpora:
        settings = RankSettings(lang=lang)
        with open_store(work) as store, shared_database(store.scratch, settings.memory_bytes):
            tables.append(traits_by_phrase(take_in(path, None, None, settings, store)))
        gold = read_phrase_list(path.with_suffix(".terms.tsv"))
        is_term.extend(tables[-1].index.map(lowered).isin(gold))
    traits = pd.concat(tables)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(traits, is_term)
    return dict(zip(traits, (model.coef_[0] / np.log(2)).round(1), strict=True))


def traits_by_phrase(job: Job) -> pd.DataFrame:
    terms = TermCandidates(job.corpus, job.settings.max_words, job.encoder())
    ngrams = count_terms(job, terms)
    ids, reference = FilteredTypes(job.filters, ngrams).ids, count_reference(ngrams, None)
    evidence = TermEvidence(ngrams, terms, reference, ids, job.parts)

    def shape(found: Occurrences) -> np.ndarray:
        traits = dict(shape_traits(found, terms.roles(found.shard)))
        columns = np.column_stack([np.ones(len(found)), *map(traits.get, SHAPE_BITS)])
        return columns * terms.is_well_formed(found)[:, None]

    means = ngrams.mean(shape, evidence.ids)
    table = pd.DataFrame(means[:, 1:] / means[:, :1], columns=list(SHAPE_BITS))
    table = table.assign(
        **evidence.spread(), **evidence.of_words(), **evidence.meaning(job.encoder())
    )
    return table.set_axis(ngrams.describe(evidence.ids)["phrase"])


@contextmanager
def weights_in_use(weights: dict[str, float]) -> Iterator[None]:
    shape, others = ({name: weights[name] for name in own} for own in (SHAPE_BITS, BITS))
    with patch.dict(SHAPE_BITS, shape), patch.dict(BITS, others):
        yield
