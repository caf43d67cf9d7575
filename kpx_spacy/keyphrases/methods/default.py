"""Our own method: a sum of evidence on whether a phrase is a term, and this document's topic.

The encoder reads one short digest of a document, so its time hardly grows with the document's.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.keyphrases.encoder import (
    Encoder,
)
from kpx_spacy.keyphrases.general_language import general_probabilities
from kpx_spacy.keyphrases.registry import register_method
from kpx_spacy.keyphrases.variants import parts_of
from kpx_spacy.writing_systems import LANGUAGES_WITHOUT_SPACES

# The weights, in log-odds of being a keyphrase.
_INFORMATION = 1.2
_ONE_WORD = -1.1
_EXTRA_WORD = -0.8  # for each after the third
_COUNT = 0.8
_LATENESS = -0.7
_TOPICALITY = 3.0

# About a title and a first sentence: within these words, position matters little.
_LEAD_WORDS = 50
# In orders of magnitude of rarity. A cap keeps typos and surnames from winning by rarity alone.
_COMMONEST, _RAREST, _LEAST_INFORMATION = 2.0, 7.0, 0.3
_WORDS_PER_DIGEST_PHRASE, _MIN_DIGEST_PHRASES, _MAX_DIGEST_PHRASES = 12, 8, 40
# Here a word of so many letters is usually what English would write as two.
_COMPOUNDING_LANGUAGES = {"af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "sv"}
_COMPOUND_LETTERS = 11


@register_method("default")
def default(documents: Sequence[Candidates], encoder: Encoder) -> Iterator[np.ndarray]:
    priors = [_termhood(document) + _prominence(document) for document in documents]
    topics = encoder.embed(list(map(_digest, documents, priors)))
    for document, prior, topic in zip(documents, priors, topics, strict=True):
        yield prior + _TOPICALITY * (encoder.look_up(document.phrases) @ topic)


def _termhood(document: Candidates) -> np.ndarray:
    """Terms have two or three words, and rare ones."""
    lang = document.text.lang
    parts = [
        [part for word in text.split() for part in parts_of(word)] for text in document.phrases
    ]
    rarity = -np.log10(general_probabilities([part for own in parts for part in own], lang))
    information = np.clip(rarity - _COMMONEST, _LEAST_INFORMATION, _RAREST - _COMMONEST)
    summed = np.add.reduceat(information, running_total([len(own) for own in parts])[:-1])
    n_words = (document.end - document.first)[document.first_occurrence]
    is_one_word = n_words == 1
    if lang in _COMPOUNDING_LANGUAGES:
        is_one_word &= np.array([len(text) < _COMPOUND_LETTERS for text in document.phrases])
    n_extra = np.maximum(n_words - 3, 0) * (lang not in LANGUAGES_WITHOUT_SPACES)
    return _INFORMATION * np.log(summed) + _ONE_WORD * is_one_word + _EXTRA_WORD * n_extra


def _prominence(document: Candidates) -> np.ndarray:
    """A document names its topics early and often."""
    first = document.first[document.first_occurrence]
    return _COUNT * np.log(document.counts) + _LATENESS * np.log1p(first / _LEAD_WORDS)


def _digest(document: Candidates, prior: np.ndarray) -> str:
    """The most promising phrases, from anywhere in the text."""
    size = len(document.text) // _WORDS_PER_DIGEST_PHRASE
    best = np.argsort(-prior, kind="stable")[
        : np.clip(size, _MIN_DIGEST_PHRASES, _MAX_DIGEST_PHRASES)
    ]
    return " ".join(document.phrases[number] for number in np.sort(best))
