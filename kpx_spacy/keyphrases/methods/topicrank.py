"""TopicRank (Bougouin et al. 2013): PageRank over clusters of phrases, each shown by its first."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.clusters import Clusters
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.graphs import walk
from kpx_spacy.keyphrases.registry import register_method


@register_method("topicrank")
def topicrank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    for document in documents:
        clusters = Clusters.of(document)
        members = clusters.membership
        ranks = walk(members @ clusters.nearness @ members.T)
        # A topic's other phrases come after the first of every topic.
        scores = np.full(len(document), -1.0)
        scores[clusters.phrases] += ranks[clusters.topic]
        scores[clusters.phrases[clusters.leaders]] = ranks
        yield scores
