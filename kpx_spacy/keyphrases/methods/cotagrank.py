"""CoTagRank (Venktesh et al. 2022): PageRank over phrases, by embeddings joined with topics."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, standardised, unit
from kpx_spacy.keyphrases.graphs import walk
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.resources.topics import Topics

# The authors' code shifts the standard scores by this much. Some stay negative.
_MEAN_RESTART = 0.5


@register_method("cotagrank", resource=Topics)
def cotagrank(
    documents: Sequence[Candidates], encoder: Encoder, topics: Topics | None
) -> Iterator[np.ndarray]:
    groups = [[document.text.string, *document.phrases] for document in documents]
    for document, embedded in zip(documents, encoder.embed_groups(groups), strict=True):
        mixture, words = (topics or Topics.of_own_passages(document)).place(document)
        vectors = unit(np.hstack([np.vstack([mixture, document.phrase_sums(words)]), embedded]))
        whole, phrases = vectors[0], vectors[1:]
        yield walk(_likeness(phrases), _MEAN_RESTART + standardised(phrases @ whole))


def _likeness(vectors: np.ndarray) -> LinearOperator:
    """1 + the cosine of any two phrases. As a matrix, that of a book would take gigabytes."""
    factor = np.c_[np.ones(len(vectors)), vectors]
    own = sparse.diags_array(np.square(factor).sum(axis=1))
    return aslinearoperator(factor) @ aslinearoperator(factor.T) - aslinearoperator(own)
