"""What each word can be in a keyphrase. A text's classes are a string, with a letter a word."""

import re

from kpx_spacy.keyphrases.text import Text
from kpx_spacy.text.spelling import (
    LANGUAGES_THAT_CAPITALISE_NOUNS,
    has_letter,
    lowered,
)
from kpx_spacy.text.variants import parts_of

NOUN, MODIFIER, LINK, OTHER = "N", "A", "L", "."

# Longer than any term: a link, a hash or a gene sequence.
_MAX_CHARACTERS = 60
# Addresses, markup, and the first half of "pre- and postwar".
_NO_WORD = re.compile(r"://|^www\.|\w@\w|[<>]|-$")

# They count, point or praise, and say nothing of a topic: "a novel sorting method" is about
# a sorting method.
_EMPTY_MODIFIERS = {
    "en": """accurate actual additional appropriate associated available based basic best better
        certain considerable considered containing conventional corresponding current described
        desired detailed different difficult earlier easy effective efficient entire essential
        excellent existing fewer final following future given good great having important improved
        including interesting involving key known later latest main major necessary new novel
        numerous obtained original overall particular poor possible powerful practical present
        presented previous promising proposed recent related relevant required respective resulting
        second significant similar simple so-called special specific substantial successful
        sufficient suitable traditional typical underlying useful usual well-known""",
    "de": """aktuell bestimmt bisherig damalig derzeitig ehemalig einzeln entsprechend früher
        genannt gesamt jeweilig kommend letzt möglich nächst neu sogenannt vergangen verschieden
        weiter wichtig zahlreich zusätzlich""",
}
_ENDINGS = {"de": ("e", "em", "en", "er", "es")}
_EMPTY_FORMS = {
    lang: {word + ending for word in words.split() for ending in _ENDINGS.get(lang, [""])}
    for lang, words in _EMPTY_MODIFIERS.items()
}
# They join nouns where English would make a compound: "taux de change".
_LINKS = {
    "ca": {"de", "d'"},
    "es": {"de"},
    "fr": {"de", "d'"},
    "gl": {"de"},
    "it": {"di", "d'"},
    "pt": {"de"},
    "ro": {"de"},
}
_NOUN_TAGS = {"NOUN", "PROPN"}
_OPENS_AN_OBJECT = {"ADJ", "ADV", "DET", "NUM", "PART", "PRON"}


def classes_from_tags(text: Text) -> str:
    """Nouns and adjectives, and in English the verbs and adverbs that act as either."""
    assert text.tags is not None
    words, tags = text.words, [*text.tags.tolist(), ""]
    classes: list[str] = []
    for place, word in enumerate(words):
        tag, after = tags[place : place + 2]
        before = "" if text.starts_sentence[place] else tags[place - 1]
        if before == "ADV" and classes[-1] == MODIFIER:
            before = "ADJ"
        elif before in _NOUN_TAGS and words[place - 1].endswith("s"):
            before = "plural"  # The first noun of a compound is rarely one.
        if tag in _NOUN_TAGS or tag == "ADJ":
            classes.append(MODIFIER if tag == "ADJ" else NOUN)
        else:
            classes.append(_by_place(word, before, tag, after) if text.lang == "en" else OTHER)
    return corrected(text, classes)


def _by_place(word: str, before: str, tag: str, after: str) -> str:
    """The class of an English word that is tagged as neither noun nor adjective."""
    is_within_phrase = before in ("ADJ", "DET", "NUM")
    if tag == "ADV" and word.endswith("ly"):  # "a fully connected network"
        return MODIFIER if before in ("ADP", "DET") and after in ("ADJ", "VERB") else OTHER
    if tag != "VERB":
        return OTHER
    if word.endswith("ing"):  # "the switching frequency", "lossless audio coding"
        ends_compound = before in _NOUN_TAGS and after not in _OPENS_AN_OBJECT
        return NOUN if is_within_phrase or ends_compound else OTHER
    if word.endswith(("ed", "en", "wn")):  # "uses distributed control"
        return MODIFIER if is_within_phrase or before in ("ADP", "VERB") else OTHER
    return NOUN if before in ("ADJ", "ADP", "DET") else OTHER  # No verb stands here.


def corrected(text: Text, classes: list[str]) -> str:
    """The classes, with what spelling and word lists know better than a tagger or a model."""
    empty, links = _EMPTY_FORMS.get(text.lang, ()), _LINKS.get(text.lang, ())
    tags = [""] * len(text) if text.tags is None else text.tags.tolist()
    trusts_capitals = text.tags is None and text.lang in LANGUAGES_THAT_CAPITALISE_NOUNS
    has_case = not text.string.isupper() and not text.string.islower()

    def correct(word: str, kind: str, tag: str, is_stop: bool, starts_sentence: bool) -> str:
        lower = lowered(word)
        is_capitalised = has_case and word[0].isupper() and not starts_sentence
        if lower in links:
            return LINK
        if not has_letter(word) or len(word) > _MAX_CHARACTERS or _NO_WORD.search(word):
            return OTHER
        if tag in _NOUN_TAGS or (has_case and is_stop and kind == NOUN and is_acronym(word)):
            return NOUN
        if is_stop or (lower in empty and not is_capitalised):
            return OTHER
        if any(map(str.isdigit, word)) and word[0].isalpha():
            return NOUN  # "p53", "IL-6"
        if trusts_capitals and has_case and kind == (OTHER if is_capitalised else NOUN):
            return NOUN if word[0].isupper() else OTHER
        return MODIFIER if kind == OTHER and len(parts_of(word)) > 1 else kind

    facts = (text.words, classes, tags, text.is_stop.tolist(), text.starts_sentence.tolist())
    return "".join(map(correct, *facts))


def is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()
