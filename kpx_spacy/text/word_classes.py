"""What each word can be in a keyphrase. A text's classes are a string, with a letter a word."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from kpx_spacy.text.function_words import NOUN_TAGS, is_acronym
from kpx_spacy.text.languages import language_data
from kpx_spacy.text.variants import common_form, parts_of
from kpx_spacy.text.words import Words, remembered

NOUN, MODIFIER, OTHER = "N", "A", "."
# What may stand between them: "taux de change", "rule of law", "abus de la", "Parkinson's".
LINK, LOOSE_LINK, ARTICLE, POSSESSIVE = "L", "J", "D", "P"
IN_COMPOUND = "-"  # A token that continues a word. The first token has the class of the whole.

# Longer than any term: a link, a hash or a gene sequence.
MAX_CHARACTERS = 60
# Markup, and the first half of "pre- and postwar".
_NO_WORD = re.compile(r"[<>]|-$")
_OPENS_AN_OBJECT = {"ADJ", "ADV", "DET", "NUM", "PART", "PRON"}


def is_tagged(text: Words) -> bool:
    """Tags count only if every word has one."""
    return text.lexicon.has("pos") is not False and bool(text.column("pos").all())


def classes_from_tags(text: Words) -> str:
    """Nouns and adjectives, and in English the verbs and adverbs that act as either."""
    words, tags = text.words, [*text.column("pos"), ""]
    classes: list[str] = []
    for place, word in enumerate(words):
        tag, after = tags[place : place + 2]
        before = "" if text.starts_sentence[place] else tags[place - 1]
        if before == "ADV" and classes[-1] == MODIFIER:
            before = "ADJ"
        elif before in NOUN_TAGS and words[place - 1].endswith("s"):
            before = "plural"  # The first noun of a compound is rarely one.
        if tag in NOUN_TAGS or tag == "ADJ":
            classes.append(MODIFIER if tag == "ADJ" else NOUN)
        else:
            classes.append(_by_place(word, before, tag, after) if text.lang == "en" else OTHER)
    return corrected(text, classes)


def _by_place(word: str, before: str, tag: str, after: str) -> str:
    """The class of an English word that is tagged as neither noun nor adjective."""
    is_within_phrase = before in ("ADJ", "DET", "NUM")
    if tag == "ADV" and word.endswith("ly"):  # "a fully connected network"
        return MODIFIER if before in ("ADP", "DET") and after in ("ADJ", "VERB") else OTHER
    if tag != "VERB":
        return OTHER
    if word.endswith("ing"):  # "the switching frequency", "lossless audio coding"
        ends_compound = before in NOUN_TAGS and after not in _OPENS_AN_OBJECT
        return NOUN if is_within_phrase or ends_compound else OTHER
    if word.endswith(("ed", "en", "wn")):  # "uses distributed control"
        return MODIFIER if is_within_phrase or before in ("ADP", "VERB") else OTHER
    return NOUN if before in ("ADJ", "ADP", "DET") else OTHER  # No verb stands here.


def corrected(
    text: Words, classes: Sequence[str] | np.ndarray, is_stop: np.ndarray | None = None
) -> str:
    """The classes, with what spelling and word lists know better than a tagger or a model."""
    kind, language = np.array(classes, dtype="U1"), text.language
    is_stop = text.is_stop if is_stop is None else is_stop
    is_stop = is_stop & ~text.where_lower(language.stop_list_nouns.__contains__)
    is_upper = text.where_odd_form(lambda word: word[0].isupper())
    shows_case = ~text.is_shouted & text.has_capital.any()
    is_capitalised = is_upper & shows_case & ~text.starts_sentence
    trusts_capitals = shows_case & (language.capitalises_nouns and not is_tagged(text))
    is_noun = is_tagged(text) and text.where_annotation("pos", NOUN_TAGS.__contains__)
    is_empty = text.where_lower(_empty_forms(text.lang).__contains__) & ~is_capitalised
    # The first that holds decides.
    rules = [
        (text.where_lower(language.links.__contains__), LINK),
        (text.where_lower(language.loose_links.__contains__) & ~is_acronym(text), LOOSE_LINK),
        (text.where_lower(language.link_articles.__contains__) & ~is_acronym(text), ARTICLE),
        (text.where_lower(language.possessives.__contains__) & np.roll(is_upper, 1), POSSESSIVE),
        (~text.has_letter | text.is_address | text.where_form(_is_no_word), OTHER),
        (is_noun | is_stop & (kind == NOUN) & is_acronym(text), NOUN),
        (is_stop | is_empty, OTHER),
        (text.where_odd_form(_has_inner_digit), NOUN),
        (trusts_capitals & (kind == np.where(is_capitalised, OTHER, NOUN)) & is_upper, NOUN),
        (trusts_capitals & (kind == NOUN) & ~is_upper, OTHER),
        ((kind == OTHER) & text.where_odd_form(_is_compound), MODIFIER),
    ]
    for holds, right in reversed(rules):
        kind[holds] = right
    return kind.astype("<U1").tobytes().decode("utf-32-le")


def by_token(text: Words, classes: str) -> np.ndarray:
    """From the classes of `text.with_whole_compounds()` to a letter for each of its own tokens."""
    letters = np.full(len(text), IN_COMPOUND)
    letters[~text.continues_compound] = np.frombuffer(classes.encode("utf-32-le"), "<U1")
    return letters


@remembered
def is_vague(text: Words) -> np.ndarray:
    """A noun that fits any subject: "result", "year"."""
    key = common_form(text.lang)
    vague = set(map(key, text.language.vague_nouns))
    # Stemming is slow, and leaves a word's opening as it is.
    openings = {word[:2] for word in vague} | {word[:2] for word in text.language.vague_nouns}
    return text.where_lower(lambda word: word[:2] in openings and key(word) in vague)


@cache
def _empty_forms(lang: str) -> set[str]:
    language = language_data(lang)
    endings = {"", *language.adjective_endings}
    return {word + end for word in language.empty_modifiers for end in endings}


def _is_no_word(form: str) -> bool:
    return len(form) > MAX_CHARACTERS or bool(_NO_WORD.search(form))


def _has_inner_digit(form: str) -> bool:
    """As "p53" and "IL-6" have."""
    return not form.isalpha() and form[0].isalpha() and any(map(str.isdigit, form))


def _is_compound(form: str) -> bool:
    return not form.isalpha() and len(parts_of(form)) > 1
