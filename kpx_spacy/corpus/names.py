"""Whether an occurrence holds a name."""

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.function_words import is_determiner, is_function_word
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.types import Occurrences

_NOT_NAMES = {"", "CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_CONTRACTIONS = {"am", "ans", "beim", "im", "ins", "vom", "zum", "zur"}
# In less text, a noun may lack an article by chance.
_TOKENS_TO_JUDGE_ARTICLES = 50_000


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
    """Capitalised, and not just for being first in its sentence or a pronoun such as "I"."""
    usually = shard.where_form(shard.lexicon.usually_capitalised.__contains__)
    is_capitalised = shard.where_form(lambda form: form != form.lower())
    is_grammar = is_function_word(shard) & ~shard.where_form(lambda f: len(f) > 1 and f.isupper())
    return is_capitalised & ~is_grammar & (usually | ~shard.is_initial)


def _holds_name_among_nouns(found: Occurrences) -> np.ndarray:
    """Where every noun has a capital, names show by two in a row, or by one inside a word."""
    shard = found.shard
    capital = _has_own_capital(shard)
    is_name = (capital & _is_international(shard)) | shard.where_form(
        lambda form: any(part[1:] != part[1:].lower() for part in form.split("-"))
    )
    two_capitals = any_between(capital & np.roll(capital, -1), found.start, found.end - 1)
    return two_capitals | any_between(is_name, found.start, found.end)


def _is_international(shard: Shard) -> np.ndarray:
    """Words that English has about as often, and that take no article: Janeiro, but not Hand."""
    from wordfreq import zipf_frequency

    if len(shard) < _TOKENS_TO_JUDGE_ARTICLES:
        return np.zeros(len(shard), dtype=bool)
    is_article = is_determiner(shard) | shard.where_form(_CONTRACTIONS.__contains__)
    n_tokens, with_article = (
        np.bincount(shard.form),
        np.bincount(shard.form, np.roll(is_article, 1)),
    )
    names = {
        form
        for form in shard.forms[(n_tokens > 1) & (with_article < 0.03 * n_tokens)]
        if form.istitle() and zipf_frequency(form, "en") > zipf_frequency(form, "de") - 0.5 > 0
    }
    return shard.where_form(names.__contains__)
