"""How common words are in their language at large."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

# spaCy's codes, where wordfreq files the language under another.
_WORDFREQ_CODES = {"hr": "sh", "sr": "sh", "tl": "fil"}


def describe_general_language(lang: str) -> str:
    """What stands in for a background, for a methods section."""
    return f"wordfreq {version('wordfreq')}" if _has_word_frequencies(lang) else "word length"


@cache
def _has_word_frequencies(lang: str) -> bool:
    import wordfreq

    return _WORDFREQ_CODES.get(lang, lang) in wordfreq.available_languages()


@cache
def _lowest_probability(code: str) -> float:
    import wordfreq

    return min(wordfreq.get_frequency_dict(code, "best").values())


def general_probabilities(words: Sequence[str], lang: str) -> np.ndarray:
    """Each word's share of running text. One that the list lacks gets the list's lowest.

    In a language without a list, length has to stand in: short words are the common ones.
    """
    import wordfreq
    from wordfreq.language_info import get_language_info

    if not _has_word_frequencies(lang):
        return 10.0 ** -np.array([min(2 + len(word) / 2, 7) for word in words])
    lang = _WORDFREQ_CODES.get(lang, lang)
    listed = wordfreq.get_frequency_dict(lang, "best")
    lowest = _lowest_probability(lang)
    if get_language_info(lang)["tokenizer"] != "regex":
        # `word_frequency` would split these words again, with MeCab or jieba.
        return np.array([listed.get(word.lower(), lowest) for word in words])
    return np.array([wordfreq.word_frequency(word, lang, minimum=lowest) for word in words])
