"""The query language: from what a user types to sequences of terms.

A query is never tokenised. It is matched letter by letter against the corpus's own tokens, so it
is found however the corpus was tokenised.
"""

import re
from dataclasses import dataclass
from itertools import chain, permutations, product
from math import factorial, prod
from typing import NamedTuple

from kpx_spacy.errors import KpxError, check_choice, check_range
from kpx_spacy.text import spelling

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
SLOT = "_"
# A code point that is no character, so that a pattern can hold a literal `*` too.
ANY_LETTERS = "\uffff"
# Beside these, a wildcard stands for a word's other part: well-*, *'s.
JOINERS = (*spelling.JOINERS, "'")
_MOST_CHARACTERS = 1_000
_MOST_WILDCARDS = 20
_MOST_SEQUENCES = 24

_ITEM = re.compile(r"\((?:[^()|\\]|\\.)+(?:\|(?:[^()|\\]|\\.)+)+\)(?!\S)|\S+")
_BAR = re.compile(r"(?<=[^\\|])\|(?=[^|])")
_TAGGED = re.compile(rf"(.*)(?<!\\)_({'|'.join(TAGS)})")
_UNKNOWN_TAG = re.compile(r"(?:\*|\{.+\})?_([A-Z]+)")
_LEMMA = re.compile(r"\{(.+)\}")
_ESCAPE_OR_STARS = re.compile(r"\\([*|_{}()\\])|\*+")
# Chinese has no spaces around a slot, but the underscore of snake_case is no slot.
_LONE_UNDERSCORE = re.compile(r"(?<![A-Za-z0-9_\\])_(?![A-Za-z0-9_])")


class Word(NamedTuple):
    """Tokens that touch each other and together fit `pattern`. The last one has the `tag`.

    If it `is_type`, the pattern is one token's word type or lemma, exactly as the store has it.
    """

    pattern: str
    by_lemma: bool = False
    tag: str | None = None
    is_type: bool = False


class Slot(NamedTuple):
    """Any one word. At either end of a query, one that is not `shown` is no part of the match."""

    shown: bool


type Term = Slot | frozenset[Word]
"""A slot, or any one of some words."""


@dataclass(frozen=True)
class Query:
    """Any one of some sequences, with up to `gap` other words between each term and the next."""

    sequences: tuple[tuple[Term, ...], ...]
    gap: int = 0

    @property
    def words(self) -> set[Word]:
        terms = chain.from_iterable(self.sequences)
        return {word for term in terms if not isinstance(term, Slot) for word in term}


def parse(text: str, *, by: str | None = None, gap: int = 0, any_order: bool = False) -> Query:
    """See docs/search.md for the syntax."""
    check_range("gap", gap, 0)
    if by is not None:
        check_choice("way of matching", by, ("form", "lemma"))
    if len(text) > _MOST_CHARACTERS:
        raise KpxError(f"A query may have up to {_MOST_CHARACTERS:,} characters.")
    text = spelling.normalised(text).replace(ANY_LETTERS, "\ufffd")
    if set(text.split()) == {SLOT}:
        text = text.replace("_", r"\_")
    items = _ITEM.findall(_LONE_UNDERSCORE.sub(" _ ", text))
    choices = [_choices(item, by == "lemma") for item in items]
    n_orders = factorial(len(choices)) if any_order else 1
    if n_orders * prod(map(len, choices)) > _MOST_SEQUENCES:
        raise KpxError(
            f"The query stands for more than {_MOST_SEQUENCES} sequences of words. Use fewer "
            "groups of alternatives, and at most four words in any order."
        )
    orders = permutations(choices) if any_order else [choices]
    sequences = (tuple(chain(*parts)) for order in orders for parts in product(*order))
    query = Query(tuple(dict.fromkeys(sequences)), gap)
    if any(all(isinstance(term, Slot) for term in terms) for terms in query.sequences):
        raise KpxError(
            f"{text!r} would match everywhere. Add a word, some letters or a tag. "
            r"For an asterisk itself, write \*."
        )
    if sum(word.pattern.count(ANY_LETTERS) for word in query.words) > _MOST_WILDCARDS:
        raise KpxError(f"A query may have up to {_MOST_WILDCARDS} wildcards and tags.")
    return query


def escaped(phrase: str) -> str:
    """The query for a row as it is written. Only its slots stay."""
    return re.sub(r"[*|{}()\\]", r"\\\g<0>", phrase)


def _choices(item: str, by_lemma: bool) -> list[list[Term]]:
    """The sequences that an item stands for: one, unless it is a group such as (give up|quit)."""
    if not (item.startswith("(") and item.endswith(")") and _BAR.search(item)):
        return [[_term(item, by_lemma)]]
    phrases = [phrase.split() for phrase in _BAR.split(item[1:-1]) if phrase.strip()]
    single = "|".join(phrase[0] for phrase in phrases if len(phrase) == 1)
    longer = [phrase for phrase in phrases if len(phrase) > 1]
    return [[_term(text, by_lemma) for text in each] for each in (*longer, [single]) if each[0]]


def _term(text: str, by_lemma: bool) -> Term:
    if text == SLOT or not text.strip("*"):
        return Slot(shown=text != SLOT)
    return frozenset(_word(alternative, by_lemma) for alternative in _BAR.split(text))


def _word(text: str, by_lemma: bool) -> Word:
    if unknown := _UNKNOWN_TAG.fullmatch(text):
        check_choice("tag", unknown[1], TAGS)
    tag = None
    if tagged := _TAGGED.fullmatch(text):
        text, tag = tagged[1] or "*", tagged[2]
    if lemma := _LEMMA.fullmatch(text):
        text, by_lemma = lemma[1], True
    return Word(_ESCAPE_OR_STARS.sub(lambda mark: mark[1] or ANY_LETTERS, text), by_lemma, tag)
