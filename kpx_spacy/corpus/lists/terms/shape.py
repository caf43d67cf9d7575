"""How much an occurrence looks like a whole term, from 0 to 1."""

import re

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.tokens.memo import remembered
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.text.spelling import has_letter, normalised

_NOUNS = {"NOUN", "PROPN"}
_PLAIN_WORD = re.compile(r"[^\W_]+([-'][^\W_]*)*")


def term_shape(found: Occurrences) -> np.ndarray:
    """Each flaw halves it once or twice. A stump or a stop word at an edge makes it 0."""
    shard, hyphen = found.shard, found.shard.is_inner_hyphen
    is_joined, is_stop = _in_hyphenated_word(shard), is_stop_word(shard)
    # A hyphen at an edge, or beside one, leaves half a word.
    may_open, may_close = (~(is_stop | hyphen | np.roll(hyphen, side)) for side in (1, -1))
    whole = np.flatnonzero(may_open[found.start] & may_close[found.end - 1])
    shapes, found = np.zeros(len(found)), found[whole]

    start, end, last = found.start, found.end, found.end - 1
    is_symbol = shard.where_form(_is_symbol) & ~is_joined & ~is_stop & ~shard.is_punct
    is_gap = is_stop | shard.is_break | ~is_joined & ~shard.has_letter
    length = np.cumsum(~hyphen)
    length = length[last] - length[start] + 1
    halvings = (
        np.where(length == 1, 2, length - 2)
        + ~(np.roll(is_gap, 1) | shard.starts_sentence)[start]
        + ~np.roll(is_gap | shard.starts_sentence, -1)[last]
        + 2 * any_between(is_stop | shard.is_break, start, end)
        + 2 * any_between(is_symbol, start, end)
        + 2 * ~is_noun_phrase(found)
        + _capital_flaws(found)
    )
    shapes[whole] = np.ldexp(any_between(shard.has_letter, start, end).astype(float), -halvings)
    return shapes


def is_noun_phrase(found: Occurrences) -> np.ndarray:
    """Adjectives and nouns, perhaps joined by prepositions, with a noun at the head.

    Without tags only a language that capitalises its nouns can tell; in others everything passes.
    """
    shard, start, last = found.shard, found.start, found.end - 1
    if not shard.lexicon.has("pos"):
        is_noun = ~shard.where_form(str.islower) | (not shard.lexicon.capitalises_nouns)
        return is_noun[last]
    is_noun = shard.where_annotation("pos", _NOUNS.__contains__)
    is_nominal = is_noun | shard.where_annotation("pos", "ADJ".__eq__) | _in_hyphenated_word(shard)
    is_allowed = is_nominal | shard.where_annotation("pos", "ADP".__eq__)
    # Where adjectives follow their noun ("énergie éolienne"), the head comes first.
    has_head = is_noun[last] | is_noun[start] & is_nominal[last] & (shard.lexicon.lang != "en")
    return has_head & is_nominal[start] & ~any_between(~is_allowed, start, found.end)


@remembered
def is_stop_word(shard: Shard) -> np.ndarray:
    """On the stop list, and no noun ("side"), acronym ("IT") or part of a hyphenated word."""
    is_upper = shard.is_all_capitals
    is_acronym = is_upper & ~np.roll(is_upper, 1) & ~np.roll(is_upper, -1)
    is_noun = shard.where_annotation("pos", _NOUNS.__contains__)
    return shard.is_stop & ~is_acronym & ~is_noun & ~_in_hyphenated_word(shard)


def _is_symbol(form: str) -> bool:
    """A number, a unit, a variable or an address."""
    if len(form) > 2 and form.isalpha():
        return False
    is_cased = form.lower() != form.upper()
    is_short = len(form) == 1 or (len(form) == 2 and not form.isupper())
    is_plain = _PLAIN_WORD.fullmatch(normalised(form))
    return not has_letter(form) or (is_cased and (is_short or not is_plain))


def _in_hyphenated_word(shard: Shard) -> np.ndarray:
    hyphen = shard.is_inner_hyphen
    return hyphen | np.roll(hyphen, 1) | np.roll(hyphen, -1)


def _capital_flaws(found: Occurrences) -> np.ndarray:
    """0 for a name, 1 for plain words, 2 for a phrase that is a name at one end only."""
    shard = found.shard
    if shard.lexicon.capitalises_nouns:
        return np.zeros(len(found), dtype=int)
    has_capital = shard.has_capital & ~shard.is_initial
    first, last = has_capital[found.start], has_capital[found.end - 1]
    return np.select([first & last, (first != last) & ~shard.is_initial[found.start]], [0, 2], 1)
