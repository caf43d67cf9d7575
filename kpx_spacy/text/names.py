"""What is a name. A corpus's lexicon adds how it usually writes each word."""

import numpy as np

from kpx_spacy.arrays import any_between
from kpx_spacy.text.function_words import is_acronym, is_determiner, is_function_word
from kpx_spacy.text.general_language import general_probabilities
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.words import Words, remembered

_NOT_NAMES = {"", "CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
# In less text, a noun may lack an article by chance.
_TOKENS_TO_JUDGE_ARTICLES = 50_000
# Fewer capitalised words than this, with no others, are more likely a name than a headline.
_WORDS_OF_A_HEADLINE, _LONGEST_SMALL_WORD = 5, 3


def holds_name(spans: Spans) -> np.ndarray:
    """By entities if the text has them, else by proper-noun tags, else by capital letters."""
    text = spans.text
    holds = spans.any(is_name(text))
    if text.language.capitalises_nouns and not text.has("entity") and not text.has("pos"):
        # Where every noun has a capital, names show by two in a row.
        capital = _has_own_capital(text) & ~text.is_shouted
        holds |= any_between(capital & np.roll(capital, -1), spans.start, spans.last)
    return holds


def is_whole_name(spans: Spans) -> np.ndarray:
    """A whole run of words whose capitals mark a name."""
    text = spans.text
    is_cut = spans.before(may_be_name(text) & ~text.is_stop) | spans.after(has_name_capital(text))
    return spans.all(has_name_capital(text) & ~text.is_stop) & ~is_cut


@remembered
def is_name(text: Words) -> np.ndarray:
    if text.has("entity"):
        return text.where_annotation("entity", lambda label: label not in _NOT_NAMES)
    if text.has("pos"):
        return text.where_annotation("pos", "PROPN".__eq__)
    if not text.language.capitalises_nouns:
        return has_name_capital(text)
    has_inner_capital = text.where_odd_form(
        lambda form: any(part[1:] != part[1:].lower() for part in form.split("-"))
    )
    return has_inner_capital & ~text.is_shouted | _has_own_capital(text) & _is_international(text)


def may_be_name(text: Words) -> np.ndarray:
    """It has a capital, in a language and a passage where not every noun does."""
    return text.has_capital & ~text.is_shouted & (not text.language.capitalises_nouns)


def has_name_capital(text: Words) -> np.ndarray:
    """A capital that only being a name explains."""
    return _has_own_capital(text) & (not text.language.capitalises_nouns)


def looks_like_name(text: Words) -> np.ndarray:
    """By its capital, or where every noun has one, by whatever else shows a name."""
    if not text.language.capitalises_nouns:
        return has_name_capital(text)
    capital = _has_own_capital(text) & ~text.is_shouted
    return is_name(text) | capital & (np.roll(capital, 1) | np.roll(capital, -1))


@remembered
def shows_own_case(text: Words) -> np.ndarray:
    """Not first in its sentence, shouted, or in A Headline That Capitalises All Long Words."""
    is_long = text.where_form(lambda form: len(form) > _LONGEST_SMALL_WORD and form.islower())
    has_enough = text.in_sentence(text.where_form(str.istitle)) >= _WORDS_OF_A_HEADLINE
    in_headline = has_enough & (text.in_sentence(is_long) == 0) & ~text.is_all_capitals
    return ~(
        text.is_initial | text.is_shouted | in_headline & (not text.language.capitalises_nouns)
    )


@remembered
def _has_own_capital(text: Words) -> np.ndarray:
    """Capitalised, and not just for its place or as a pronoun such as "I"."""
    is_usual = text.lexicon.is_usually_capitalised
    usually = text.where_odd_form(lambda f: is_usual(f) or (f.isupper() and is_usual(f.title())))
    is_grammar = is_function_word(text) & ~is_acronym(text)
    return text.has_capital & ~is_grammar & (usually | shows_own_case(text))


def _is_international(text: Words) -> np.ndarray:
    """Words that English has about as often, and that take no article: Janeiro, but not Hand."""
    if len(text) < _TOKENS_TO_JUDGE_ARTICLES:
        return np.zeros(len(text), dtype=bool)
    is_article = is_determiner(text) | text.is_one_of(text.language.contracted_articles)
    n_tokens, with_article = np.bincount(text.form), np.bincount(text.form, np.roll(is_article, 1))
    is_bare = (n_tokens > 1) & (with_article < 0.03 * n_tokens)
    bare = [form for form in text.forms[is_bare] if form.istitle()]
    english, own = (general_probabilities(bare, lang, unknown=0) for lang in ("en", text.lang))
    return text.is_one_of(np.array(bare)[(english > own / 10**0.5) & (own > 0)].tolist())
