"""Which spans could be terms: one grammar over `word_classes`, for documents and corpora.

A document's keyphrases are its longest runs. A corpus has counts to choose by, so every
well-formed span is a candidate there: also one inside a longer run, or across a loose link.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from kpx_spacy.text.languages import language_data
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.word_classes import (
    ARTICLE,
    IN_COMPOUND,
    LINK,
    LOOSE_LINK,
    MODIFIER,
    NOUN,
    OTHER,
    POSSESSIVE,
)
from kpx_spacy.text.words import Words

_LETTERS = OTHER + NOUN + MODIFIER + LINK + LOOSE_LINK + ARTICLE + POSSESSIVE
# So many words' classes fit one number, at three bits each.
_MOST_WORDS, _MOST_TOKENS = 20, 31


@cache
def term_pattern(lang: str, *, loose: bool) -> re.Pattern[str]:
    """Over the letters of `word_classes`. The bounds keep a search linear."""
    if lang == "en":
        core = "[AN]{0,20}N(?:P[AN]{0,20}N)?"
    else:
        core = "A?N+A*" if language_data(lang).modifiers_follow else "A{0,20}N+"
    link = "[LJ]D?" if loose else "L"
    return re.compile(f"{core}(?:{link}{core}){{0,2}}" + "|A" * loose)


def longest_runs(
    text: Words, classes: str, max_words: int, breaks: Iterable[int] = ()
) -> Iterator[tuple[int, int]]:
    """The start and end of each. `text` has whole compounds, and no run holds two `breaks`."""
    pattern = term_pattern(text.lang, loose=False)
    if not text.language.has_spaces:
        max_words *= 2 if all(len(word) == 1 for word in text.words if not word.isascii()) else 1
    bounds = {*np.flatnonzero(_starts_afresh(text)).tolist(), *breaks, len(text)}
    for start, stop in pairwise(sorted(bounds)):
        for run in pattern.finditer(classes, start, stop):
            if len(run[0]) <= max_words:
                yield run.span()
                continue
            # Cut from the end, where most languages have a phrase's head.
            for end in reversed(range(run.end(), run.start(), -max_words)):
                parts = pattern.finditer(classes, max(end - max_words, run.start()), end)
                yield from (part.span() for part in parts)


def well_formed_lengths(text: Words, classes: np.ndarray, max_words: int) -> np.ndarray:
    """For each token, the candidates that start there: bit 0 for one token, bit 1 for two, ...

    `classes` is from `word_classes.by_token`.
    """
    first = np.flatnonzero(classes != IN_COMPOUND)
    end, lengths = np.append(first[1:], len(text)), np.zeros(len(text), dtype=np.int32)
    codes = np.select([classes[first] == letter for letter in _LETTERS], range(len(_LETTERS)))
    goes_on = np.append((codes > 0) & ~_starts_afresh(text)[first], False)
    n_words = np.cumsum(~text.is_inner_hyphen)
    start = np.flatnonzero(is_content(classes[first]))
    signature = np.zeros(len(start), dtype=np.int64)
    for offset in range(min(max_words, _MOST_WORDS)):
        signature = signature << 3 | codes[start + offset]
        opening, closing = first[start], end[start + offset] - 1
        fits = (n_words[closing] - n_words[opening] < max_words) & (
            closing - opening < _MOST_TOKENS
        )
        distinct, which = np.unique(signature, return_inverse=True)
        is_term = np.array([_is_term(own, text.lang) for own in distinct.tolist()], dtype=bool)
        found = is_term[which] & fits
        lengths[opening[found]] |= 1 << (closing - opening)[found]
        grows = goes_on[start + offset + 1] & fits
        start, signature = start[grows], signature[grows]
    return lengths


def is_well_formed(spans: Spans, lengths: np.ndarray) -> np.ndarray:
    return lengths[spans.start] >> (spans.length - 1) & 1 == 1


def reach(lengths: np.ndarray) -> np.ndarray:
    """For each token, the furthest end of a candidate that starts there or earlier."""
    return np.maximum.accumulate(np.arange(len(lengths)) + np.frexp(lengths)[1])


def is_content(classes: np.ndarray) -> np.ndarray:
    return (classes == NOUN) | (classes == MODIFIER)


@cache
def _is_term(signature: int, lang: str) -> bool:
    classes = "".join(_LETTERS[int(digit)] for digit in f"{signature:o}")
    return bool(term_pattern(lang, loose=True).fullmatch(classes))


def _starts_afresh(text: Words) -> np.ndarray:
    """A sentence does, and so does a word that is written twice, as in a table."""
    is_again = (text.form == np.roll(text.form, 1)) & text.language.has_spaces
    return text.starts_sentence | is_again
