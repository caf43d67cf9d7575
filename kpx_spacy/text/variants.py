"""Which words are variants of one another. Their common form is only a key, and is never shown."""

import functools
import re
from collections.abc import Callable

from kpx_spacy.text.languages import language_data
from kpx_spacy.text.spelling import JOINERS, folded

_JOINER = re.compile(rf"(?<=\w)[{re.escape(''.join(JOINERS))}](?=\w)")
_PLURAL_ENDINGS = [
    (re.compile(ending), singular)
    for ending, singular in [
        (r"(?<=..)ies?$", "y"),  # "cities", and "movie" with "movies"
        (r"(?<=.ss|.sh|.ch|..x|.us)es?$", ""),  # "boxes", and "cache" with "caches"
        (r"(?<=.[^su])s$", ""),
    ]
]


@functools.cache
def common_form(lang: str) -> Callable[[str], str]:
    """A function from a word to what it shares with its other cases and numbers."""
    stem: Callable[[str], str] = str
    if lang == "en":
        # Porter's stemmer would make "organ" and "organisation" one entry.
        stem = _english_singular
    elif stemmer := language_data(lang).stemmer:
        from nltk.stem import SnowballStemmer

        stem = SnowballStemmer(stemmer).stem
    return functools.lru_cache(1 << 16)(lambda word: " ".join(map(stem, parts_of(word, lang))))


def phrase_key(phrase: str, lang: str) -> str:
    """What a phrase shares with its variants."""
    return " ".join(map(common_form(lang), phrase.split()))


def parts_of(word: str, lang: str = "xx") -> list[str]:
    """The folded parts of a hyphenated word, also without the invisible joiners that types keep."""
    return _JOINER.split(re.sub("[\u200c\u200d]", "", folded(word, lang)))


def _english_singular(word: str) -> str:
    singulars = language_data("en").singulars
    if singulars.get(word) == word:  # It only looks plural.
        return word
    word = singulars.get(word, word)
    word = re.sub(r"(?<=ly|he)ses$", "sis", word)  # "analyses", "hypotheses"
    for ending, singular in _PLURAL_ENDINGS:
        if ending.search(word):
            return ending.sub(singular, word, count=1)
    return word
