"""Where a tokenizer's tokens are not the words: what it leaves glued, and what a line end divides.

Files, strings and Docs all take these rules, so that they have the same words.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from kpx_spacy.text.general_language import listed_frequencies
from kpx_spacy.text.languages import language_data
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.spelling import as_typed, folded, is_address, lowered

Bounds = tuple[tuple[int, int], ...]

# Longer than this, a token is data and no run of words.
_LONGEST_GLUED = 200
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
# Marks that stand inside no word. A comma or colon may be inside a number.
_BETWEEN_WORDS = r"-{2,}|\.{2,}|[—―…;!?()\[\]{}\"“”„«»]|(?<!\d)[,:]|[,:](?!\d)|(?<!\w)–|–(?!\w)"
# spaCy takes the full stop of "R&D." for that of an initial, and leaves one on a combining accent.
_GLUED = re.compile(rf"{_BETWEEN_WORDS}|(?<=[^.][^.][A-Z+])\.$|(?<=[^.][^.][\u0300-\u036f])\.$")
_MISSING_SPACE = re.compile(r"[^\W\d_]{2,}(\.)([^\W\d_]{3,})")
DIVIDING_MARKS = "-\u2010\xad¬"
_BREAK = r"[^\S\n\r]*(?:\r\n?|\n)[^\S\n\r]*"
# Text that was copied from a page has a space where the line ended. A word may take three lines.
_LINE_END = re.compile(rf"([{DIVIDING_MARKS}])({_BREAK}| )(?=([^\W_]+)(?:-{_BREAK}([^\W_]+))?)")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_BACK_TO_A_SPACE = re.compile(r"[^\W_]\S{0,60}\Z")
# A listed word that is this rare, outright or beside its parts, may be a slip: "longterm".
_LEAST_SHARE, _SLIPS = 1e-7, 0.015
_SHORTEST_PART = 3


@lru_cache(1 << 16)
def words_in_token(token: str, lang: str) -> Bounds | None:
    """Where each word and mark stands in a token that holds several: "tide?--nobody", "DON'T"."""
    if len(token) > _LONGEST_GLUED or is_address(token):
        return None
    typed = as_typed(token)
    if typed == token and not _marks(typed, lang) and not _is_shouted_contraction(typed):
        return None
    return bounds if len(bounds := words_in(token, lang)) > 1 else None


def is_kept_whole(unspaced: str, lang: str) -> bool:
    """Whether the language's usual rules leave it one token."""
    return len(_tokenizer(lang)(unspaced)) == 1


def words_in(unspaced: str, lang: str) -> Bounds:
    """Where the words and marks are in a stretch without spaces."""
    text, bounds, done = as_typed(unspaced), [], 0
    for start, end in [*_marks(text, lang), (len(text), len(text))]:
        part = text[done:start]
        if _is_shouted_contraction(part) and len(part.lower()) == len(part):
            part = part.lower()
        bounds += [(done + t.idx, done + t.idx + len(t)) for t in _tokenizer(lang)(part)]
        bounds.append((start, done := end))
    return tuple(bounds[:-1])


def _marks(text: str, lang: str) -> list[tuple[int, int]]:
    if (parts := _MISSING_SPACE.fullmatch(text)) is not None:
        # Only before a stop word, since "bread.shop" may be an address.
        return [parts.span(1)] if lowered(parts[2], lang) in Lexicon(lang).stop_words else []
    marks = [mark.span() for mark in _GLUED.finditer(text)]
    return marks if _TWO_LETTERS.search(text) or text[-1] == "." else []


def _is_shouted_contraction(text: str) -> bool:
    return "'" in text[1:-1] and text.isupper()


@cache
def _tokenizer(lang: str) -> Any:
    import spacy

    # Some languages' own tokenizers need further packages.
    rules = {"@tokenizers": "spacy.Tokenizer.v1"}
    return spacy.blank(lang, config={"nlp": {"tokenizer": rules}}).tokenizer


def line_end_cuts(text: str, lang: str) -> Iterator[tuple[int, int]]:
    """What to take out so that each word that a line end divides is whole, in order.

    That is the line break, and the hyphen too unless the word has one of its own.
    """
    written: set[str] | None = None
    for end in _LINE_END.finditer(text):
        before = _BACK_TO_A_SPACE.search(text, max(end.start() - 60, 0), end.start())
        if before is None or not text[end.start() - 1].isalnum():
            continue
        first, second = _WORD.findall(before[0])[-1].rpartition("-")[2], end[3] + (end[4] or "")
        if end[1] in "\xad¬":
            yield end.span()
            continue
        if end[2] == " ":
            if second not in Lexicon(lang).stop_words and _is_listed_whole(first, second, lang):
                yield end.span()
            continue
        if written is None:
            written = {folded(word, lang) for word in set(_WORD.findall(as_typed(text)))}
        solid, hyphenated = (folded(f"{first}{mark}{second}", lang) for mark in ("", "-"))
        if (solid in written) != (hyphenated in written):
            yield end.span() if solid in written else end.span(2)
        elif _is_listed_whole(first, second, lang) or _are_syllables(first, second, lang):
            yield end.span()
        elif second not in language_data(lang).after_open_hyphen:
            yield end.span(2)


def _may_be_one_word(first: str, second: str) -> bool:
    """Unlike "COVID-19", "anti-American" and "EU-funded"."""
    is_shouted = len(first) > 1 and first.isupper()
    return (first + second).isalpha() and (second.isupper() if is_shouted else second.islower())


def _is_listed_whole(first: str, second: str, lang: str) -> bool:
    least = max(_LEAST_SHARE, _SLIPS * min(_share(first, lang), _share(second, lang)))
    return _may_be_one_word(first, second) and _share(first + second, lang) > least


def _are_syllables(first: str, second: str, lang: str) -> bool:
    """Two words make a compound, which some languages write with a hyphen."""
    language = language_data(lang)
    if not _may_be_one_word(first, second) or second in language.after_open_hyphen:
        return False
    are_words = all(
        len(part) >= _SHORTEST_PART and _share(part, lang) > 10 * _LEAST_SHARE
        for part in (first, second)
    )
    return language.writes_compounds_solid or not are_words


def _share(word: str, lang: str) -> float:
    return listed_frequencies(lang).get(folded(word, lang), 0)


def without(text: str, cuts: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    return "".join(map(text.__getitem__, map(slice, edges[::2], edges[1::2])))
