"""How much a phrase looks like a term, whatever its document is about. Weights are log-odds."""

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.text.general_language import general_probabilities
from kpx_spacy.text.names import looks_like_name, may_be_name
from kpx_spacy.text.term_shape import Roles, shape_traits
from kpx_spacy.text.variants import parts_of
from kpx_spacy.text.word_classes import is_vague

_INFORMATION = 1.2
_ONE_WORD = -1.1
_EXTRA_WORD = -0.8  # for each after the third
_NAME = -0.5  # Names are rare by nature, and most belong to whoever is quoted.
_VAGUE_HEAD = -0.7
_BEFORE_OF = -0.5  # "the size of" belongs to what follows
# Of a corpus list's `shape_traits`, these tell in a single text too.
_SHAPE = {
    "symbol": -2,
    "before a number": -1.5,
    "digit": -0.5,
    "half a name": -0.5,
    "before a bracket": 0.7,
}

# A word's information is how many orders of magnitude it is rarer than the commonest words.
_COMMONEST, _INFORMATION_RANGE = 0.01, (0.3, 5.0)
# Where compounds are written solid, a word of so many letters is usually one.
_COMPOUND_LETTERS = 11


def termhood(document: Candidates) -> np.ndarray:
    """Terms have two or three words, and rare ones."""
    text = document.text
    n_extra = np.maximum(document.n_words - 3, 0) * text.language.has_spaces
    # An acronym is a term.
    names = (may_be_name(text) & text.where_form(str.istitle))[document.spans.last]
    is_name = (2 * document.over_occurrences(names.astype(int)) > document.counts) & (
        document.n_words > 1
    )
    heads = document.first if text.language.modifiers_follow else document.spans.last
    is_of = document.spans.after(text.is_one_of(["of"]).astype(float))
    roles = Roles(np.array(list(document.classes)), looks_like_name(text))
    traits = shape_traits(document.spans, roles)
    shape = sum(_SHAPE[name] * values for name, values in traits if name in _SHAPE)
    return (
        _INFORMATION * np.log(_information(document))
        + _ONE_WORD * is_one_word(document)
        + _EXTRA_WORD * n_extra
        + _NAME * is_name
        + _VAGUE_HEAD * is_vague(text)[heads[document.first_occurrence]]
        + document.over_occurrences(_BEFORE_OF * is_of + shape) / document.counts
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
