"""Which words can be an idiom at all, whatever a head makes of them."""

from collections.abc import Callable, Sequence
from functools import partial

from kpx_spacy.idioms.grammar import grammar_of
from kpx_spacy.text.spelling import HYPHENS
from kpx_spacy.text.words import Words

_INNER_MARKS = frozenset({",", "'", "’", *HYPHENS})


def idiom_shape(text: Words) -> Callable[[Sequence[int]], bool]:
    """A test for the places of some members."""
    return partial(_is_whole, text)


def _is_whole(text: Words, members: Sequence[int]) -> bool:
    grammar = grammar_of(text.lang)
    first, last = members[0], members[-1]
    if not (text.has_letter[first] and text.has_letter[last]):
        return False
    if any(text.is_punct[word] and text.words[word] not in _INNER_MARKS for word in members):
        return False
    # Half a compound is no member.
    joiners = text.is_inner_hyphen
    for word in members:
        for beside in (word - 1, word + 1):
            is_joined = 0 <= beside < len(text) and (joiners[beside] or joiners[word])
            if is_joined and beside not in members:
                return False
    closing = text.words[last].lower()
    opens_more = grammar.articles | grammar.possessives.keys() | text.language.conjunctions
    # German has "ein" as a particle, and "sein" as a verb.
    return closing not in opens_more or closing in grammar.particles | grammar.auxiliaries
