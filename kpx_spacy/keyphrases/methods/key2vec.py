"""Key2Vec (Mahata et al. 2018): PageRank over phrases, biased towards the title's theme."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, min_max, unit
from kpx_spacy.keyphrases.graphs import cooccurrences, edge_cosines, pagerank
from kpx_spacy.keyphrases.registry import register_method

_WINDOW = 5


@register_method("key2vec")
def key2vec(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    groups = encoder.embed_groups([document.phrases for document in documents])
    for document, vectors in zip(documents, groups, strict=True):
        theme = unit(vectors[document.phrase[document.first < document.title_end]].sum(axis=0))
        edges = cooccurrences(document.phrase, _WINDOW)
        totals = np.bincount(edges.row, edges.data)
        pmi = np.log(edges.data * edges.data.sum() / (totals[edges.row] * totals[edges.col]))
        weights = np.maximum(pmi, 0) / (1 - edge_cosines(edges, vectors))
        yield pagerank(edges, weights, min_max(vectors @ theme))
