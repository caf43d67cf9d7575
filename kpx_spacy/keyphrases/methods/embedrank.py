"""EmbedRank (Bennani-Smires et al. 2018): the cosine of a phrase and the document's content."""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.registry import register_method

_MIN_CHARACTERS = 3


@register_method("embedrank")
def embedrank(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    groups = [[_content(document), *document.phrases] for document in documents]
    for vectors in encoder.embed_groups(groups):
        yield vectors[1:] @ vectors[0]


def _content(document: Candidates) -> str:
    words = [document.text.words[place] for place in document.content_words]
    return " ".join([word for word in words if len(word) >= _MIN_CHARACTERS] or words)
