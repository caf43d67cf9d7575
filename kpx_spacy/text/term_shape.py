"""How much a span looks like a whole term, by its words and those beside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.text.function_words import NOUN_TAGS
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.spelling import has_letter, normalised
from kpx_spacy.text.term_candidates import is_content
from kpx_spacy.text.word_classes import (
    ARTICLE,
    IN_COMPOUND,
    LINK,
    LOOSE_LINK,
    MODIFIER,
    POSSESSIVE,
    is_vague,
)
from kpx_spacy.text.words import Words, remembered

# How often each trait doubles the odds of being a term.
SHAPE_BITS = {
    "whole": 1.2,
    "name": 2.5,
    "half a name": -0.8,
    "acronym": 2.9,
    "in brackets": 1.8,
    "before a bracket": 0.9,
    "adjective": -0.7,
    "vague": -1.0,
    "vague alone": -2.0,
    "extra word": -0.6,
    "link": -1.1,
    "article": -2.0,
    "before a link": -1.4,
    "before a number": -3.0,
    "digit": -2.1,
    "symbol": -2.7,
}

_PLAIN_WORD = re.compile(r"[^\W_]+([-'][^\W_]*)*")
# Running text has at least this share of stop words. Tables and formulas have none.
_STOP_WORDS_IN_PROSE = 0.3
# A longer word in capitals is a heading, or stressed.
_LONGEST_ABBREVIATION = 6


class Roles(NamedTuple):
    """For each token, from `word_classes.by_token` and from `names`."""

    classes: np.ndarray
    is_name: np.ndarray


def shape_bits(spans: Spans, roles: Roles) -> np.ndarray:
    bits = np.zeros(len(spans))
    for name, values in shape_traits(spans, roles):
        bits += SHAPE_BITS[name] * values
    return bits


def shape_traits(spans: Spans, roles: Roles) -> Iterator[tuple[str, np.ndarray]]:
    """Each of `SHAPE_BITS` for each span."""
    text, start, classes = spans.text, spans.start, roles.classes
    content, is_link = is_content(classes), (classes == LINK) | (classes == LOOSE_LINK)
    n_content, n_capitals = _count(spans, content), _count(spans, roles.is_name & content)
    in_run = content | (classes == IN_COMPOUND)
    yield "whole", ~spans.before(in_run) & ~spans.after(in_run)
    # Where every noun has a capital, a name is too much of a guess.
    yield "name", is_named(spans, roles) & (not text.language.capitalises_nouns)
    yield "half a name", (n_capitals > 0) & (n_capitals < n_content)
    yield "acronym", (n_content == 1) * (_is_abbreviation(text)[start] * _prose(text)[start])
    opens, closes = text.is_one_of(["("]), text.is_one_of([")"])
    yield "in brackets", spans.before(opens) & spans.after(closes)
    yield "before a bracket", spans.after(opens)
    yield "adjective", (n_content == 1) & (classes[start] == MODIFIER)
    has_vague_head = is_vague(text)[start if text.language.modifiers_follow else spans.last]
    yield "vague", has_vague_head
    yield "vague alone", has_vague_head & (n_content == 1)
    yield "extra word", np.maximum(n_content - 2, 0)
    yield "link", _count(spans, is_link | (classes == POSSESSIVE))
    yield "article", _count(spans, classes == ARTICLE)
    yield "before a link", spans.after(is_link)
    yield "before a number", spans.after(_is_number(text))
    yield "digit", spans.any(_has_digit(text))
    yield "symbol", spans.any(_is_symbol(text) & content)


def is_named(spans: Spans, roles: Roles) -> np.ndarray:
    """A whole run of words with a name's capitals, which links may join: "Council of Europe"."""
    content = is_content(roles.classes)
    is_name = roles.is_name & (content | (roles.classes == IN_COMPOUND))
    return ~spans.any(content & ~is_name) & ~spans.before(is_name) & ~spans.after(is_name)


def count_content(spans: Spans, classes: np.ndarray) -> np.ndarray:
    """The nouns and modifiers of each."""
    return _count(spans, is_content(classes))


def is_noun_phrase(spans: Spans) -> np.ndarray:
    """Adjectives and nouns, perhaps joined by prepositions, with a noun at the head.

    Without tags only a language that capitalises its nouns can tell; in others everything passes.
    """
    text, start, last = spans.text, spans.start, spans.last
    if not text.has("pos"):
        is_noun = ~text.where_form(str.islower) | (not text.language.capitalises_nouns)
        return is_noun[last]
    is_noun = text.where_annotation("pos", NOUN_TAGS.__contains__)
    is_nominal = is_noun | text.where_annotation("pos", "ADJ".__eq__) | text.in_compound
    is_allowed = is_nominal | text.where_annotation("pos", "ADP".__eq__)
    # Where adjectives follow their noun ("énergie éolienne"), the head comes first.
    has_head = is_noun[last] | is_noun[start] & is_nominal[last] & (text.lang != "en")
    return has_head & is_nominal[start] & spans.all(is_allowed)


def _count(spans: Spans, flags: np.ndarray) -> np.ndarray:
    total = running_total(flags)
    return total[spans.end] - total[spans.start]


@remembered
def _prose(text: Words) -> np.ndarray:
    """From 0 to 1, for each word's sentence."""
    share = text.in_sentence(text.is_stop) / np.diff(text.sentence_bounds)[text.sentence]
    return np.minimum(share / _STOP_WORDS_IN_PROSE, 1)


@remembered
def _is_abbreviation(text: Words) -> np.ndarray:
    """As "NATO" and "mRNA" are."""

    def test(form: str) -> bool:
        return len(form) <= _LONGEST_ABBREVIATION and sum(map(str.isupper, form)) > 1

    return text.where_odd_form(test) & ~text.is_shouted


@remembered
def _is_number(text: Words) -> np.ndarray:
    return text.where_odd_form(lambda form: form[0].isdigit())


@remembered
def _has_digit(text: Words) -> np.ndarray:
    return text.where_odd_form(lambda form: any(map(str.isdigit, form)))


@remembered
def _is_symbol(text: Words) -> np.ndarray:
    """A unit or a variable."""

    def test(form: str) -> bool:
        if len(form) > 2 and form.isalpha():
            return False
        is_cased = form.lower() != form.upper()
        is_short = len(form) == 1 or (len(form) == 2 and not form.isupper())
        is_plain = _PLAIN_WORD.fullmatch(normalised(form))
        return not has_letter(form) or (is_cased and (is_short or not is_plain))

    return text.where_form(test) & ~text.in_compound
