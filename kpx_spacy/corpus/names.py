"""Whether an occurrence holds a name."""

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.types import Occurrences

_NOT_NAMES = {"", "CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}


def holds_name(found: Occurrences) -> np.ndarray:
    """By entities if the corpus has them, else by proper-noun tags, else by capital letters."""
    shard, lexicon = found.shard, found.shard.lexicon
    if lexicon.has("entity"):
        is_name = shard.where_annotation("entity", lambda label: label not in _NOT_NAMES)
    elif lexicon.has("pos"):
        is_name = shard.where_annotation("pos", "PROPN".__eq__)
    elif lexicon.capitalises_nouns:
        return _holds_name_among_nouns(found)
    else:
        is_name = _has_own_capital(shard)
    return any_between(is_name, found.start, found.end)


def _has_own_capital(shard: Shard) -> np.ndarray:
    """Capitalised, and not just for being first in its sentence or the pronoun "I"."""
    usually = shard.where_form(shard.lexicon.usually_capitalised.__contains__)
    is_capitalised = shard.where_form(lambda form: form != form.lower())
    return is_capitalised & ~shard.is_stop & (usually | ~shard.is_initial)


def _holds_name_among_nouns(found: Occurrences) -> np.ndarray:
    """Where every noun has a capital, names show by two in a row, or by one inside a word."""
    capital = _has_own_capital(found.shard)
    inner_capital = found.shard.where_form(
        lambda form: any(part[1:] != part[1:].lower() for part in form.split("-"))
    )
    return any_between(capital & np.roll(capital, -1), found.start, found.end - 1) | any_between(
        inner_capital, found.start, found.end
    )
