"""How much a phrase looks like a term, whatever its document is about. Weights are log-odds."""

from functools import cache

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.text.general_language import general_probabilities
from kpx_spacy.text.languages import language_data
from kpx_spacy.text.names import may_be_name
from kpx_spacy.text.variants import common_form, parts_of

_INFORMATION = 1.2
_ONE_WORD = -1.1
_EXTRA_WORD = -0.8  # for each after the third
_NAME = -0.5  # Names are rare by nature, and most belong to whoever is quoted.
_VAGUE_HEAD = -0.7
_BEFORE_OF = -0.5  # "the size of" belongs to what follows

# A word's information is how many orders of magnitude it is rarer than the commonest words.
_COMMONEST, _INFORMATION_RANGE = 0.01, (0.3, 5.0)
# Where compounds are written solid, a word of so many letters is usually one.
_COMPOUND_LETTERS = 11


def termhood(document: Candidates) -> np.ndarray:
    """Terms have two or three words, and rare ones."""
    text, lang = document.text, document.text.lang
    n_extra = np.maximum(document.n_words - 3, 0) * text.language.has_spaces
    heads = [phrase.split()[-1] for phrase in document.phrases]
    # An acronym is a term.
    names = (may_be_name(text) & text.where_form(str.istitle))[document.spans.last]
    is_name = (2 * document.over_occurrences(names.astype(int)) > document.counts) & (
        document.n_words > 1
    )
    is_vague = np.array([common_form(lang)(head) in _vague_forms(lang) for head in heads])
    is_of = document.spans.after(text.is_one_of(["of"]).astype(float))
    return (
        _INFORMATION * np.log(_information(document))
        + _ONE_WORD * is_one_word(document)
        + _EXTRA_WORD * n_extra
        + _NAME * is_name
        + _VAGUE_HEAD * is_vague
        + _BEFORE_OF * document.over_occurrences(is_of) / document.counts
    )


def is_one_word(document: Candidates) -> np.ndarray:
    is_compound = np.array([len(phrase) >= _COMPOUND_LETTERS for phrase in document.phrases])
    return (document.n_words == 1) & ~(is_compound & document.text.language.writes_compounds_solid)


def _information(document: Candidates) -> np.ndarray:
    parts = [
        [part for word in text.split() for part in parts_of(word, document.text.lang)]
        for text in document.phrases
    ]
    shares = general_probabilities([part for own in parts for part in own], document.text.lang)
    information = np.clip(np.log10(_COMMONEST / shares), *_INFORMATION_RANGE)
    return np.add.reduceat(information, running_total([len(own) for own in parts])[:-1])


@cache
def _vague_forms(lang: str) -> set[str]:
    return set(map(common_form(lang), language_data(lang).vague_nouns))
