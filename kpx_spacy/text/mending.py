"""Where a tokenizer's tokens are not the words: what it leaves glued, and what a line end divides.

Files, strings and Docs all take these rules, so that they have the same words.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from kpx_spacy.text.general_language import listed_frequencies
from kpx_spacy.text.languages import language_data
from kpx_spacy.text.lexicon import Lexicon, spacy_defaults
from kpx_spacy.text.spelling import as_typed, folded, is_address, lowered

Bounds = tuple[tuple[int, int], ...]

# Longer than this, a token is data and no run of words.
LONGEST_GLUED = 200
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
# Marks that stand inside no word. A comma or colon may be inside a number.
_BETWEEN_WORDS = r"-{2,}|\.{2,}|[—―…•;!?¡¿()\[\]{}\"“”„«»]|(?<!\d)[,:]|[,:](?!\d)|(?<!\w)–|–(?!\w)"
# spaCy takes the full stop of "R&D." or "3D." for an initial's, and leaves one on a loose accent.
_GLUED = re.compile(rf"{_BETWEEN_WORDS}|(?:(?<=[^.][^.][A-Z+\u0300-\u036f])|(?<=\d[A-Z]))\.$")
_MISSING_SPACE = re.compile(r"[^\W_]{2,}(\.)([^\W\d_]{3,})")
DIVIDING_MARKS = "-\u2010\u2011\xad¬⸗"
_BREAK = r"[^\S\n\r]*(?:\r\n?|\n)(?:\s{0,4}\f)?[^\S\n\r]*"  # A form feed ends a page.
# Text that was copied from a page has a space where the line ended. A word may take three lines.
_LINE_END = re.compile(rf"([{DIVIDING_MARKS}])({_BREAK}| )(?=([^\W_]+)(?:-{_BREAK}([^\W_]+))?)")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_BACK_TO_A_SPACE = re.compile(r"[^\W_]\S{0,60}\Z")
# A listed word that is this rare, outright or beside its parts, may be a slip: "longterm".
_LEAST_SHARE, _SLIPS = 1e-7, 0.005
_SHORTEST_PART = 3
_SHORTEST_CONTRACTION = 4  # Without an apostrophe, "ID" is no "I'd".


@lru_cache(1 << 16)
def words_in_token(token: str, lang: str) -> Bounds | None:
    """Where each word and mark stands in a token that holds several: "tide?--nobody", "DON'T"."""
    if len(token) > LONGEST_GLUED or is_address(token):
        return None
    typed = as_typed(token)
    if typed == token and not _marks(typed, lang) and not _may_be_contraction(typed, lang):
        return None
    return bounds if len(bounds := words_in(token, lang)) > 1 else None


@lru_cache(1 << 16)
def is_usual_token(token: str, unspaced: str, lang: str) -> bool:
    """Whether the language's usual rules make this token of the stretch that holds it."""
    return len(unspaced) >= LONGEST_GLUED or token in map(str, _tokenizer(lang)(unspaced))


def words_in(unspaced: str, lang: str) -> Bounds:
    """Where the words and marks are in a stretch without spaces."""
    text, bounds, done = as_typed(unspaced), [], 0
    for start, end in [*_marks(text, lang), (len(text), len(text))]:
        part = text[done:start]
        is_shouted = part[1:] != part[1:].lower() and _may_be_contraction(part, lang)
        if is_shouted and len(part.lower()) == len(part):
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


def _may_be_contraction(text: str, lang: str) -> bool:
    """spaCy leaves one whole in capitals, and where a dash joins it to the next word."""
    if "'" in text[1:-1]:
        return text.lower() != "n't"
    special_cases = spacy_defaults(lang).tokenizer_exceptions
    return len(text) >= _SHORTEST_CONTRACTION and len(special_cases.get(text.lower(), ())) > 1


@cache
def _tokenizer(lang: str) -> Any:
    """The language's usual rules. Its own tokenizer may need further packages."""
    from spacy import util
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    rules = spacy_defaults(lang)
    # With a vocabulary that works out nothing about words, it is built in a fraction of the time.
    return Tokenizer(
        Vocab(),
        rules.tokenizer_exceptions,
        util.compile_prefix_regex(rules.prefixes).search if rules.prefixes else None,
        util.compile_suffix_regex(rules.suffixes).search if rules.suffixes else None,
        util.compile_infix_regex(rules.infixes).finditer if rules.infixes else None,
        rules.token_match,
        rules.url_match,
    )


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
        if end[1] in "\xad¬⸗":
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
        elif text.startswith("-", end.end(3)) and second in Lexicon(lang).stop_words:
            yield end.span(2)  # "up-to-date"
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
        (len(part) >= _SHORTEST_PART or lowered(part, lang) in Lexicon(lang).stop_words)
        and _share(part, lang) > 10 * _LEAST_SHARE
        for part in (first, second)
    )
    return language.writes_compounds_solid or not are_words


def _share(word: str, lang: str) -> float:
    return listed_frequencies(lang).get(folded(word, lang), 0)


def without(text: str, cuts: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    return "".join(map(text.__getitem__, map(slice, edges[::2], edges[1::2], strict=True)))
