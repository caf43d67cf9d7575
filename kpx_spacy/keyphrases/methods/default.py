"""Our own method: whether a phrase is a term, is prominent, and is close to the document's topic.

The encoder reads only a shortlist. It is longer for a longer text, where more is off the topic.
An abstract is on its topic throughout, and needs none.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import Encoder
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.terms import is_one_word, termhood

# Weights in log-odds, as those of `termhood`.
_COUNT = 0.7
_COUNT_IN_LONG_TEXTS = 0.25  # more for a phrase of several words, as the text outgrows an abstract
_ONE_WORD_IN_PARAGRAPHS = 0.4  # They name things more briefly than abstracts or whole texts do.
_LATENESS = -0.7
_TOPICALITY = 3.0

_ABSTRACT_WORDS = 150
# Within a text's opening, position matters little.
_OPENING_WORDS, _OPENING_SHARE = 40, 0.05
_WORDS_PER_SHORTLISTED, _SHORTLIST_RANGE = 20, (20, 80)


@register_method("default")
def default(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    scores = [termhood(document) + _prominence(document) for document in documents]
    shortlists = list(map(_shortlist, documents, scores, strict=True))
    groups = [
        [document.phrases[number] for number in shortlist]
        for document, shortlist in zip(documents, shortlists, strict=True)
    ]
    # Read as one text, the shortlist stands for the document.
    embedded = encoder.embed_groups(
        [[" ".join(phrases), *phrases] if phrases else [] for phrases in groups]
    )
    for own, shortlist, vectors in zip(scores, shortlists, embedded, strict=True):
        if len(shortlist):
            cosines = vectors[1:] @ vectors[0]
            own[shortlist] += _TOPICALITY * (cosines - cosines.min())
        yield own


def _prominence(document: Candidates) -> np.ndarray:
    """A document names its topics early and often."""
    n_words, first = len(document.text), document.first[document.first_occurrence]
    extra_length = max(np.log(n_words / _ABSTRACT_WORDS), 0)
    is_word = is_one_word(document)
    weight = _COUNT + _COUNT_IN_LONG_TEXTS * extra_length * ~is_word
    brevity = _ONE_WORD_IN_PARAGRAPHS * (n_words > _ABSTRACT_WORDS) * np.exp(-extra_length)
    opening = _OPENING_WORDS + _OPENING_SHARE * n_words
    return (
        weight * np.log(document.counts) + _LATENESS * np.log1p(first / opening) + brevity * is_word
    )


def _shortlist(document: Candidates, scores: np.ndarray) -> np.ndarray:
    n_words = len(document.text)
    size = np.clip(n_words // _WORDS_PER_SHORTLISTED, *_SHORTLIST_RANGE) * (
        n_words > _ABSTRACT_WORDS
    )
    return np.argsort(-scores, kind="stable")[:size]
