"""Single topical PageRank (Sterckx et al. 2015): the walk restarts at the document's topics."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, unit
from kpx_spacy.keyphrases.graphs import cooccurrences, pagerank
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.resources.topics import Topics

_WINDOW = 10


@register_method("topicalpagerank", resource=Topics)
def topicalpagerank(
    documents: Sequence[Candidates], encoder: Encoder, topics: Topics | None
) -> Iterator[np.ndarray]:
    for document in documents:
        mixture, words = (topics or Topics.of_own_passages(document)).place(document)
        is_node = np.isin(range(len(words)), document.content_types)
        importance = unit(words) @ unit(mixture) * is_node
        # A word that the topics lack counts as the least topical one.
        importance[is_node & (importance == 0)] = importance[importance > 0].min(initial=1)
        edges = cooccurrences(document.content_types, _WINDOW)
        yield document.phrase_sums(pagerank(edges, edges.data, importance))
