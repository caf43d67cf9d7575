"""Word-attraction rank (Wang et al. 2014): PageRank over words that pull on each other."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, unit
from kpx_spacy.keyphrases.graphs import cooccurrences, edge_cosines, pagerank
from kpx_spacy.keyphrases.registry import register_method

_WINDOW = 2


@register_method("wordattraction")
def word_attraction(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [document.text for document in documents]
    for document, states in zip(documents, encoder.word_states(texts), strict=True):
        content = document.content_words
        counts = document.type_sums(np.ones(len(states)), content)
        edges = cooccurrences(document.word_types[content], _WINDOW)
        squared_distance = 2 - 2 * edge_cosines(edges, unit(document.type_sums(states, content)))
        force = counts[edges.row] * counts[edges.col] / squared_distance
        dice = 2 * edges.data / (counts[edges.row] + counts[edges.col])
        yield document.phrase_sums(pagerank(edges, force * dice, np.sign(counts)))
