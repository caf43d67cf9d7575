"""SIFRank and SIFRank+ (Sun et al. 2020): words in context, weighted by their rarity."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder, unit
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.text.general_language import general_probabilities

_SMOOTHING = 2.7e-4
_POSITION_OFFSET = 3.4


@register_method("sifrank")
def sifrank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    texts = [document.text for document in documents]
    for document, states in zip(documents, encoder.word_states(texts), strict=True):
        probabilities = general_probabilities(document.text.words, document.text.lang)
        weighted = states * (_SMOOTHING / (_SMOOTHING + probabilities))[:, None]
        whole = unit(weighted[document.content_words].sum(axis=0))
        cosines = unit(document.over_words(weighted)) @ whole
        yield document.over_occurrences((1 + cosines) / 2) / document.counts


@register_method("sifrank+")
def sifrank_plus(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    for document, scores in zip(documents, sifrank(documents, encoder), strict=True):
        earliness = softmax(1 / (document.first_occurrence + 1 + _POSITION_OFFSET))
        yield scores * earliness / earliness.mean()
