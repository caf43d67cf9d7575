"""MultipartiteRank (Boudin 2018): PageRank over phrases, with edges only between topics."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.clusters import Clusters
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.graphs import walk
from kpx_spacy.keyphrases.registry import register_method

_PROMOTION = 1.1


@register_method("multipartiterank")
def multipartiterank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    for document in documents:
        clusters = Clusters.of(document)
        leaders, inflow = clusters.leaders, clusters.nearness.copy()
        # A topic's first phrase also draws what flows to the others.
        to_others = clusters.membership @ inflow - inflow[leaders]
        positions = 1 + document.first[document.first_occurrence[clusters.phrases[leaders]]]
        inflow[leaders] += _PROMOTION * np.exp(1 / positions)[:, None] * to_others
        scores = np.zeros(len(document))
        scores[clusters.phrases] = walk(inflow)
        yield scores
