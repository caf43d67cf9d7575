"""Words that belong to the grammar around a phrase rather than to the phrase.

Stop lists do not serve here: they also hold the prepositions, particles and light verbs that
idioms are made of. English and German have the closed classes spelt out, so that they need no
tagger; other languages take them from tags where there are any.
"""

import numpy as np

from kpx_spacy.text.words import Words, remembered

NOUN_TAGS = frozenset({"NOUN", "PROPN"})


@remembered
def is_determiner(text: Words) -> np.ndarray:
    return _in_class(text, text.language.determiners, {"DET"})


@remembered
def is_conjunction(text: Words) -> np.ndarray:
    return _in_class(text, text.language.conjunctions, {"CCONJ"})


@remembered
def is_formula_pronoun(text: Words) -> np.ndarray:
    return _in_class(text, text.language.formula_pronouns, {"PRON"})


@remembered
def is_function_word(text: Words) -> np.ndarray:
    """A determiner, pronoun, auxiliary or conjunction."""
    others = _in_class(text, text.language.pronouns | text.language.auxiliaries, {"AUX", "PRON"})
    return is_determiner(text) | is_conjunction(text) | others


@remembered
def is_infinitive_marker(text: Words) -> np.ndarray:
    """It opens an infinitive, though as a preposition it may close a phrase ("thanks to")."""
    # Before a noun, German "zu" is a preposition: "zu Hause".
    before_capital = np.roll(text.where_form(str.istitle), -1)
    return text.where_lower(text.language.infinitive_markers.__contains__) & ~before_capital


@remembered
def is_link(text: Words) -> np.ndarray:
    """A Romance preposition that joins nouns, alone or merged with an article."""
    return text.where_lower((text.language.links | text.language.loose_links).__contains__)


@remembered
def is_stop_word(text: Words) -> np.ndarray:
    """On the stop list, and no noun ("side"), acronym ("IT") or part of a compound."""
    is_noun = text.where_annotation("pos", NOUN_TAGS.__contains__)
    return text.is_stop & ~is_acronym(text) & ~is_noun & ~text.in_compound


@remembered
def is_acronym(text: Words) -> np.ndarray:
    """In capitals, and not for being shouted or the end of a word, as in DON'T."""
    is_elided = text.where_odd_form(lambda form: form[-1] in "'’")  # L' opens a sentence.
    return text.is_all_capitals & ~text.is_shouted & ~_in_contraction(text) & ~is_elided


def _in_contraction(text: Words) -> np.ndarray:
    is_clitic = text.continues_word & text.where_lower(lambda word: "'" in word)
    return is_clitic | np.roll(is_clitic & text.is_all_capitals, -1)


def _in_class(text: Words, spelt_out: frozenset[str], tags: set[str]) -> np.ndarray:
    if not spelt_out:
        return text.where_annotation("pos", tags.__contains__)
    return text.where_lower(spelt_out.__contains__)
