"""The reference vector algorithm (Papagiannopoulou and Tsoumakas 2018).

A word's local vector is the mean of its states in this document, in place of GloVe trained on it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, unit
from kpx_spacy.keyphrases.registry import register_method

# Stands for the title and the abstract.
_OPENING_WORDS = 250


@register_method("rva")
def rva(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [document.text for document in documents]
    for document, states in zip(documents, encoder.word_states(texts), strict=True):
        content = document.content_words
        vectors = unit(document.type_sums(states, content))
        opening = content[content < content[0] + _OPENING_WORDS]
        reference = unit(vectors[document.word_types[opening]].sum(axis=0))
        yield document.phrase_sums(vectors @ reference)
