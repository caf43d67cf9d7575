"""How much a span looks like a whole term, from 0 to 1."""

import re

import numpy as np

from kpx_spacy.text.function_words import NOUN_TAGS, is_stop_word
from kpx_spacy.text.names import has_name_capital
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.spelling import has_letter, normalised

_PLAIN_WORD = re.compile(r"[^\W_]+([-'][^\W_]*)*")


def term_shape(spans: Spans) -> np.ndarray:
    """Each flaw halves it once or twice. A stump or a stop word at an edge makes it 0."""
    text, hyphen = spans.text, spans.text.is_inner_hyphen
    is_joined, is_stop = text.in_compound, is_stop_word(text)
    # A hyphen at an edge, or beside one, leaves half a word.
    may_open, may_close = (~(is_stop | hyphen | np.roll(hyphen, side)) for side in (1, -1))
    whole = np.flatnonzero(may_open[spans.start] & may_close[spans.last])
    shapes, spans = np.zeros(len(spans)), spans[whole]

    start, last = spans.start, spans.last
    is_symbol = text.where_form(_is_symbol) & ~is_joined & ~is_stop & ~text.is_punct
    is_gap = is_stop | text.is_break | ~is_joined & ~text.has_letter
    length = np.cumsum(~hyphen)
    length = length[last] - length[start] + 1
    halvings = (
        np.where(length == 1, 2, length - 2)
        + ~(np.roll(is_gap, 1) | text.starts_sentence)[start]
        + ~np.roll(is_gap | text.starts_sentence, -1)[last]
        + 2 * spans.any(is_stop | text.is_break)
        + 2 * spans.any(is_symbol)
        + 2 * ~is_noun_phrase(spans)
        + _capital_flaws(spans)
    )
    shapes[whole] = np.ldexp(spans.any(text.has_letter).astype(float), -halvings)
    return shapes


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


def _is_symbol(form: str) -> bool:
    """A number, a unit, a variable or an address."""
    if len(form) > 2 and form.isalpha():
        return False
    is_cased = form.lower() != form.upper()
    is_short = len(form) == 1 or (len(form) == 2 and not form.isupper())
    is_plain = _PLAIN_WORD.fullmatch(normalised(form))
    return not has_letter(form) or (is_cased and (is_short or not is_plain))


def _capital_flaws(spans: Spans) -> np.ndarray:
    """0 for a name, 1 for plain words, 2 for a phrase that is a name at one end only."""
    text = spans.text
    if text.language.capitalises_nouns:
        return np.zeros(len(spans), dtype=int)
    has_capital = has_name_capital(text) & ~text.is_initial
    first, last = has_capital[spans.start], has_capital[spans.last]
    return np.select([first & last, (first != last) & ~text.is_initial[spans.start]], [0, 2], 1)
