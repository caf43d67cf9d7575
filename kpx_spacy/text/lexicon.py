"""Which spellings count as the same word."""

from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import Any

from kpx_spacy.text.languages import language_data
from kpx_spacy.text.lemmas import has_listed_lemmas, listed_lemma
from kpx_spacy.text.spelling import folded, lowered, normalised, without_accents

# A shorter word in capitals, among others that are not, is likely an acronym: MIT, not "mit".
_LETTERS_OF_EMPHASIS = 4


class Lexicon:
    """A language's rules. A corpus adds what its own text shows, in a subclass."""

    def __init__(self, lang: str, case: str = "auto") -> None:
        self.lang, self.language = lang, language_data(lang)
        usual_case = "sentence" if self.language.capitalises_nouns else "lower"
        self.case = usual_case if case == "auto" else case

    @property
    def stop_words(self) -> Collection[str]:
        return spacy_defaults(self.lang).stop_words

    @property
    def usually_capitalised(self) -> Collection[str]:
        """Normalised spellings that are commoner inside sentences than their lower case."""
        return ()

    @property
    def usual_spellings(self) -> Mapping[str, str]:
        """From a word's `capitals_keys` to its commonest spelling that is not in capitals."""
        return {}

    def word(self, form: str, *, is_initial: bool = False, is_shouted: bool = False) -> str:
        """The type of a spelling, which `is_initial` if it is its sentence's first word."""
        form = normalised(form)
        if self.case == "keep":
            return form
        # Capitals hide a German noun's one capital and its ß, and the accents of Greek.
        hides_more = self.case == "sentence" or self.language.capitals_lose_accents
        if hides_more and form.isupper() and (is_shouted or len(form) >= _LETTERS_OF_EMPHASIS):
            form = self.usual_spellings.get(folded(form, self.lang), form)
        if self.case == "lower" or (is_initial and form not in self.usually_capitalised):
            return lowered(form, self.lang)
        return form

    def capitals_keys(self, form: str) -> list[str]:
        """What a spelling comes to when it is written in capitals and then folded."""
        key = folded(form, self.lang)
        return [key, without_accents(key)] if self.language.capitals_lose_accents else [key]

    def is_usually_capitalised(self, form: str) -> bool:
        return normalised(form) in self.usually_capitalised

    @property
    def knows_lemmas(self) -> bool:
        return has_listed_lemmas(self.lang)

    def lemma(self, word: str) -> str:
        """The lemma of a word type. It never varies, so one spelling is never in two rows."""
        if lowered(word, self.lang) in self._uninflected or word.isupper():
            return word
        lemma = listed_lemma(word, self.lang)
        # Types that their case keeps apart stay apart.
        if word[:1].isupper():
            return lemma[0].upper() + lemma[1:]
        return lowered(lemma, self.lang) if word.islower() else lemma

    @cached_property
    def _uninflected(self) -> Collection[str]:
        """Lemmatisers merge these (me, I; die, der), but a phrase cannot swap them."""
        language = self.language
        closed = language.determiners | language.contracted_articles | language.pronouns
        return closed | language.irregular_degrees if closed else self.stop_words

    def has(self, annotation: str) -> bool | None:
        """Whether the corpus carries a `lemma`, `pos` or `entity`. None without a corpus."""
        return None


@cache
def spacy_defaults(lang: str) -> Any:
    """spaCy's rules and word lists. It searches all entry points whenever it is asked for them."""
    # spaCy takes seconds to import, and a concordance can do without it.
    from spacy.util import get_lang_class

    return get_lang_class(lang).Defaults
