"""Whether an occurrence holds a name."""

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.tokens.function_words import is_determiner, is_function_word
from kpx_spacy.corpus.tokens.memo import remembered
from kpx_spacy.corpus.tokens.shard import Shard

_NOT_NAMES = {"", "CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_CONTRACTIONS = {"am", "ans", "beim", "im", "ins", "vom", "zum", "zur"}
# In less text, a noun may lack an article by chance.
_TOKENS_TO_JUDGE_ARTICLES = 50_000


def holds_name(found: Occurrences) -> np.ndarray:
    """By entities if the corpus has them, else by proper-noun tags, else by capital letters."""
    shard, lexicon = found.shard, found.shard.lexicon
    holds = any_between(_is_name(shard), found.start, found.end)
    if lexicon.capitalises_nouns and not lexicon.has("entity") and not lexicon.has("pos"):
        # Where every noun has a capital, names show by two in a row.
        capital = _has_own_capital(shard)
        holds |= any_between(capital & np.roll(capital, -1), found.start, found.end - 1)
    return holds


@remembered
def _is_name(shard: Shard) -> np.ndarray:
    if shard.lexicon.has("entity"):
        return shard.where_annotation("entity", lambda label: label not in _NOT_NAMES)
    if shard.lexicon.has("pos"):
        return shard.where_annotation("pos", "PROPN".__eq__)
    if not shard.lexicon.capitalises_nouns:
        return _has_own_capital(shard)
    has_inner_capital = shard.where_form(
        lambda form: any(part[1:] != part[1:].lower() for part in form.split("-"))
    )
    return has_inner_capital | _has_own_capital(shard) & _is_international(shard)


@remembered
def _has_own_capital(shard: Shard) -> np.ndarray:
    """Capitalised, and not just for being first in its sentence or a pronoun such as "I"."""
    usually = shard.where_form(shard.lexicon.is_usually_capitalised)
    is_grammar = is_function_word(shard) & ~shard.is_all_capitals
    return shard.has_capital & ~is_grammar & (usually | ~shard.is_initial)


def _is_international(shard: Shard) -> np.ndarray:
    """Words that English has about as often, and that take no article: Janeiro, but not Hand."""
    from wordfreq import zipf_frequency

    if len(shard) < _TOKENS_TO_JUDGE_ARTICLES:
        return np.zeros(len(shard), dtype=bool)
    is_article = is_determiner(shard) | shard.is_one_of(_CONTRACTIONS)
    n_tokens, with_article = (
        np.bincount(shard.form),
        np.bincount(shard.form, np.roll(is_article, 1)),
    )
    names = {
        form
        for form in shard.forms[(n_tokens > 1) & (with_article < 0.03 * n_tokens)]
        if form.istitle() and zipf_frequency(form, "en") > zipf_frequency(form, "de") - 0.5 > 0
    }
    return shard.is_one_of(names)
