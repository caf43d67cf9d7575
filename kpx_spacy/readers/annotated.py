"""Building Docs from files that bring their own tokens and tags."""

import functools
from dataclasses import dataclass

from spacy.lang.xx import MultiLanguage
from spacy.parts_of_speech import IDS
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab, create_vocab

UNIVERSAL_TAGS = frozenset(IDS) - {""}
# A file that marks no documents is cut after the sentence that passes this, to keep memory flat.
MAX_DOCUMENT_WORDS = 200_000


@dataclass(slots=True)
class Word:
    text: str
    lemma: str = ""
    pos: str = ""
    tag: str = ""
    has_space: bool = True
    starts_sentence: bool | None = False  # None where the file does not say
    entity: str = ""  # such as B-PER or I-PER


@functools.cache
def shared_vocab() -> Vocab:
    """A vocabulary of no particular language that still knows case, digits and punctuation."""
    return create_vocab("xx", MultiLanguage.Defaults)


def build_doc(words: list[Word]) -> Doc:
    has_lemmas = any(word.lemma for word in words)
    words[-1].has_space = False
    doc = Doc(
        shared_vocab(),
        words=[word.text for word in words],
        spaces=[word.has_space for word in words],
        lemmas=[word.lemma or word.text for word in words] if has_lemmas else None,
        pos=[word.pos if word.pos in UNIVERSAL_TAGS else "" for word in words],
        tags=[word.tag for word in words],
        sent_starts=[word.starts_sentence for word in words],
    )
    if entities := _entities(words):
        doc.ents = [Span(doc, start, end, label) for start, end, label in entities]
    if any(word.starts_sentence is None for word in words):
        Sentencizer(overwrite=False)(doc)
    return doc


def _entities(words: list[Word]) -> list[tuple[int, int, str]]:
    entities: list[tuple[int, int, str]] = []
    for i, word in enumerate(words):
        position, _, label = word.entity.partition("-")
        if not label:
            continue
        goes_on = position in ("I", "L", "E") and not word.starts_sentence
        if goes_on and entities and entities[-1][1:] == (i, label):
            entities[-1] = (entities[-1][0], i + 1, label)
        else:
            entities.append((i, i + 1, label))
    return entities
