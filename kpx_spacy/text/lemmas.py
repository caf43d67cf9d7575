"""Lemmas without a tagger, from simplemma's word lists."""

from functools import cache

from kpx_spacy.text.languages import language_data


def has_listed_lemmas(lang: str) -> bool:
    return _simplemma_code(lang) is not None


def listed_lemma(word: str, lang: str) -> str:
    """A word's lemma out of context, or the word itself where none is known."""
    from simplemma import lemmatize

    if (code := _simplemma_code(lang)) is None or not word.replace("-", "").isalpha():
        return word
    return lemmatize(word, code, low_memory=True)


def is_listed_word(word: str, lang: str) -> bool:
    from simplemma import is_known

    return bool(word and (code := _simplemma_code(lang)) and is_known(word, code, low_memory=True))


@cache
def _simplemma_code(lang: str) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = language_data(lang).simplemma_code or lang
    return code if code in SUPPORTED_LANGUAGES else None
