"""What a language does to an idiom's words. The table `idioms` of its data file says so.

A language without that table gets lemmas where simplemma has them, and no further rules.
"""

import re
from enum import IntEnum
from functools import cache, lru_cache

from wordfreq import word_frequency

from kpx_spacy.text.languages import language_data
from kpx_spacy.text.lemmas import is_listed_word, listed_lemma
from kpx_spacy.text.spelling import folded, has_letter, lowered

_WORDS_TO_REMEMBER = 1 << 17
# No word of an idiom is longer, and the lemmatiser's search grows with the length.
_LONGEST_WORD = 60
_RARE_SPELLING = 1 / 30

CLAUSE_MARKS = frozenset(",;:.!?()[]–—…")
_MARK = f"[{re.escape(''.join(sorted(CLAUSE_MARKS)))}]"
_PART = re.compile(rf"\w+?(?=n't\b)|n't\b|'s\b|\w+|{_MARK}")


class Role(IntEnum):
    """What becomes of a member in the citation form."""

    FIXED = 0  # stays as it is: "beans"
    VERB = 1  # becomes its lemma, in the verb's place
    PARTICLE = 2  # joins the verb: "nimmt Fahrt auf"
    OWN = 3  # "one's"
    OTHERS = 4  # "someone's"
    REFLEXIVE = 5  # "oneself"


class Grammar:
    """Get one from `grammar_of`. Its sets hold words in lower case."""

    def __init__(self, lang: str) -> None:
        self.language = language_data(lang)
        data = self.language.idioms

        def words(key: str) -> list[str]:
            return data.get(key, "").split()

        self.lang, self.has_rules = lang, bool(data)
        # A citation form ends in its verb, which a sentence may put far before the rest.
        self.verb_last: bool = data.get("verb_last", False)
        self.articles = frozenset(words("articles"))
        self.prepositions = frozenset(map(folded, words("prepositions")))
        self.particles = frozenset(words("particles"))  # of separable verbs
        self.auxiliaries = frozenset(map(folded, words("auxiliaries")))
        self.passive_auxiliaries = frozenset(words("passive_auxiliaries"))
        # Rewriting rules: from a verb to some of its forms, and from a form to possible verbs.
        self._inflections: list[list[str]] = data.get("inflections", [])
        self._deflections: list[list[str]] = data.get("deflections", [])
        self._citation_rules: list[list[str]] = data.get("citation_rules", [])
        self._verb_forms = {
            folded(form): verb
            for verb, forms in data.get("verb_forms", {}).items()
            for form in forms.split()
        }
        self._spellings = {word: full.split() for word, full in data.get("spellings", {}).items()}

        # The placeholders of dictionaries. The first of each kind goes into citation forms.
        self.objects = frozenset(words("objects"))
        self.object_phrases: list[str] = data.get("object_phrases", [])
        self.own: list[str] = data.get("own", [])
        self.others: list[str] = data.get("others", [])
        self.reflexive_placeholders = words("reflexive_placeholders")
        self.reflexives = frozenset(words("reflexives"))
        self.genitive: str | None = data.get("genitive")
        stems = words("possessive_stems")
        # Each possessive's citation form: the placeholder, or else the first stem with its ending.
        self.possessives = {
            stem + ending: self.own[0] if self.own else stems[0] + ending
            for stem in stems
            for ending in data.get("possessive_endings", [""])
        }
        self.light_words = self.articles | self.prepositions | set(words("other_light_words"))

        self.parts = lru_cache(_WORDS_TO_REMEMBER)(self._parts)
        self.lemma = lru_cache(_WORDS_TO_REMEMBER)(self._lemma)
        self.verb_lemma = lru_cache(_WORDS_TO_REMEMBER)(self._verb_lemma)
        self.is_verb = lru_cache(_WORDS_TO_REMEMBER)(self._is_verb)
        self.readings = lru_cache(_WORDS_TO_REMEMBER)(self._readings)

    def __reduce__(self) -> tuple:
        return grammar_of, (self.lang,)

    def _parts(self, word: str) -> tuple[str, ...]:
        """A word in units that no tokeniser's habits change, in lower case.

        Contractions are spelt out. Hyphens and quotes are dropped, and clause marks stay.
        """
        if not self.language.has_spaces:
            return tuple(re.findall(rf"\w|{_MARK}", lowered(word)))
        found = _PART.findall(lowered(word).replace("--", "–"))
        if has_letter(word) or word[:1].isdigit():
            found = [part for part in found if part != "."]  # "Mr." and "1." end no clause
        return tuple(full for part in found for full in self._spellings.get(part, [part]))

    def _lemma(self, word: str) -> str:
        return listed_lemma(word, self.lang) if len(word) <= _LONGEST_WORD else word

    def _verb_lemma(self, word: str) -> str:
        """The lemma of a word that is taken for a verb."""
        word = lowered(word)
        if verb := self._verb_forms.get(folded(word)):
            return verb
        # To the lemmatiser, "cutting" and "geleckt" are lemmas themselves.
        lemma = self.lemma(word).lower()
        verbs = list(filter(self.is_verb, [lemma, *_rewritten(word, self._deflections), word]))
        if len(set(verbs)) < 2 or verbs[0] == word:
            return verbs[0] if verbs else lemma
        # It also has old spellings, and makes "playe" of "playing".
        frequencies = [word_frequency(verb, self.lang) for verb in verbs]
        least = max(frequencies) * _RARE_SPELLING
        return next(verb for verb, n in zip(verbs, frequencies, strict=True) if n >= least)

    def _readings(self, part: str) -> frozenset[str]:
        """All that a part may be a form of, without case."""
        if part in self.light_words or part in CLAUSE_MARKS:
            return frozenset({folded(part), self._verb_forms.get(part, part)})
        forms = (part, self.lemma(part), self.lemma(part.capitalize()), self.verb_lemma(part))
        return frozenset(map(folded, forms))

    def _is_verb(self, lemma: str) -> bool:
        if lemma in self.light_words or lemma in self.particles or not lemma.islower():
            return False
        if lemma in self.auxiliaries or lemma in self._verb_forms.values():
            return True
        if self._knows(lemma) and any(map(self._knows, _rewritten(lemma, self._inflections))):
            return True
        stems = {lemma.removeprefix(particle) for particle in self.particles} - {lemma}
        return len(lemma) <= _LONGEST_WORD and any(map(self.is_verb, filter(None, stems)))

    def tidied(self, citation: str) -> str:
        """Without the traces of words that a citation form drops or replaces."""
        for pattern, replacement in self._citation_rules:
            citation = re.sub(pattern, replacement, citation)
        return citation

    def is_carrying(self, part: str) -> bool:
        """Whether it has a meaning of its own, unlike an article, particle or placeholder."""
        return not (
            folded(part) in self.light_words
            or part in CLAUSE_MARKS
            or part in self.objects
            or part in self.reflexives
        )

    def _knows(self, word: str) -> bool:
        return is_listed_word(word, self.lang)


def _rewritten(word: str, rules: list[list[str]]) -> list[str]:
    forms = (re.sub(pattern, replacement, word, count=1) for pattern, replacement in rules)
    return [form for form in forms if form and form != word]


@cache
def grammar_of(lang: str) -> Grammar:
    return Grammar(lang)
