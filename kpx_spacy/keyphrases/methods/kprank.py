"""KPRank (Patel and Caragea 2021): PageRank over words, biased by position and by the theme."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, unit
from kpx_spacy.keyphrases.graphs import cooccurrences, pagerank
from kpx_spacy.keyphrases.registry import register_method

_WINDOW = 10


@register_method("kprank")
def kprank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [document.text for document in documents]
    for document, states in zip(documents, encoder.word_states(texts), strict=True):
        content = document.content_words
        theme = unit(states[content[content < document.title_end]].sum(axis=0))
        cosines = unit(document.type_sums(states, content)) @ theme
        earliness = document.type_sums(1 / np.arange(1, len(states) + 1), content)
        edges = cooccurrences(document.word_types[content], _WINDOW)
        yield document.phrase_sums(pagerank(edges, edges.data, np.maximum(cosines, 0) * earliness))
