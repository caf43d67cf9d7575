"""How common words are in their language at large."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from kpx_spacy.text.languages import language_data
from kpx_spacy.text.spelling import folded


def describe_general_language(lang: str) -> str:
    """What stands in for a background, for a methods section."""
    return f"wordfreq {version('wordfreq')}" if listed_frequencies(lang) else "word length"


@cache
def listed_frequencies(lang: str, size: str = "best") -> dict[str, float]:
    """Folded words and their shares of running text. The `small` list loads much faster."""
    import wordfreq

    code = language_data(lang).wordfreq_code or lang
    return wordfreq.get_frequency_dict(code, size) if code in wordfreq.available_languages() else {}


def general_probabilities(
    words: Sequence[str], lang: str, *, unknown: float | None = None
) -> np.ndarray:
    """Each word's share of running text. By default one that the list lacks gets its lowest.

    In a language without a list, length has to stand in: short words are the common ones.
    """
    import wordfreq
    from wordfreq.language_info import get_language_info

    if not (listed := listed_frequencies(lang)):
        return 10.0 ** -np.array([min(2 + len(word) / 2, 7) for word in words])
    code = language_data(lang).wordfreq_code or lang
    lowest = next(reversed(listed.values())) if unknown is None else unknown
    if get_language_info(code)["tokenizer"] != "regex":
        # `word_frequency` would split these words again, with MeCab or jieba.
        return np.array([listed.get(folded(word, lang), lowest) for word in words])
    return np.array([wordfreq.word_frequency(word, code, minimum=lowest) for word in words])
