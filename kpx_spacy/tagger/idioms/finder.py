"""Idioms in some words, with no Doc: what `idiom_tagger` and `idioms.tsv` share."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from kpx_spacy.idioms.citation import cite, idiom_key
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.idioms.grammar import Role
from kpx_spacy.idioms.shape import idiom_shape
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.tagger.architectures import build_idiom_head
from kpx_spacy.tagger.features import FrozenFeatures
from kpx_spacy.tagger.heads.chains import best_chains
from kpx_spacy.tagger.heads.link_head import LinkScores
from kpx_spacy.tagger.idioms.saved_head import SavedHead
from kpx_spacy.tagger.links import link_scores, member_bits
from kpx_spacy.tagger.shipped import IDIOM_HEADS
from kpx_spacy.text.spans import MAX_GAPPED_WORDS, Spans
from kpx_spacy.text.words import Words


@dataclass(frozen=True)
class Idioms(Spans):
    """Occurrences in the order of the text. Those with the same `key` are one idiom."""

    _: KW_ONLY
    confidence: np.ndarray
    citation: np.ndarray  # as this occurrence shows it, or as the dictionary writes it
    key: np.ndarray
    is_listed: np.ndarray


class _Idiom(NamedTuple):
    members: tuple[int, ...]
    citation: str
    is_listed: bool


class IdiomFinder:
    """A trained head, or else the language's shipped one, on the engine that it was made for."""

    def __init__(self, lang: str, engine: Engine, saved: SavedHead | None = None) -> None:
        if saved is None:
            self._head = build_idiom_head()
            IDIOM_HEADS.load(self._head, lang, engine)
        else:
            self._head = saved.load(engine)
        self._vectors = partial(FrozenFeatures(self._head.attrs["plan"].reading), engine)

    def scores(self, text: Words) -> LinkScores:
        return link_scores(self._head, text, self._vectors)

    def find(self, text: Words, threshold: float, dictionary: Dictionary | None = None) -> Idioms:
        return idioms_of(text, self.scores(text), threshold, dictionary)


def idioms_of(
    text: Words, scores: LinkScores, threshold: float, dictionary: Dictionary | None = None
) -> Idioms:
    """The head's finds that reach the threshold, and every match of the dictionary."""
    listed = _matches(text, dictionary) if dictionary else []
    owners = {word: idiom for idiom in listed for word in idiom.members}
    found = []
    bounds, has_lemmas = text.sentence_bounds, text.has("lemma")
    for chain in best_chains(scores, threshold, idiom_shape(text)):
        # The dictionary knows an idiom's edges better than the head.
        if 2 * sum(word in owners for word in chain.members) >= len(chain.members):
            continue
        sentence = text.sentence[chain.members[0]]
        # Some words around it, since a text without full stops is one long sentence.
        start = max(bounds[sentence], chain.members[0] - 4)
        around = slice(start, min(bounds[sentence + 1], chain.members[-1] + 4))
        citation = cite(
            text.words[around],
            [word - start for word in chain.members],
            [Role(scores.role[word]) for word in chain.members],
            text.lang,
            text.column("lemma")[around].tolist() if has_lemmas else None,
        )
        if citation.isalpha() and text.language.has_spaces:
            continue  # a verb with its particle
        entry = dictionary.entry_for(citation) if dictionary else None
        found.append(_Idiom(chain.members, entry or citation, entry is not None))
    return _as_spans(text, listed + found, scores.membership)


def match_entries(text: Words, dictionary: Dictionary) -> Idioms:
    """Every match, with no model, and so with no confidence."""
    return _as_spans(text, _matches(text, dictionary), np.full(len(text), np.nan))


def _matches(text: Words, dictionary: Dictionary) -> list[_Idiom]:
    lemmas = text.column("lemma").tolist() if text.has("lemma") else None
    return [
        _Idiom(tuple(part.start + word for word in match.members), match.entry, True)
        for part in text.sentence_slices()
        for match in dictionary.match(text.words[part], lemmas and lemmas[part])
    ]


def _as_spans(text: Words, idioms: Sequence[_Idiom], membership: np.ndarray) -> Idioms:
    idioms = sorted(i for i in idioms if i.members[-1] - i.members[0] < MAX_GAPPED_WORDS)
    start, end, members = member_bits(idiom.members for idiom in idioms)
    return Idioms(
        text,
        start,
        end,
        members=members,
        confidence=np.array([membership[list(i.members)].mean() for i in idioms], dtype=np.float32),
        citation=np.array([idiom.citation for idiom in idioms], dtype=object),
        key=np.array([idiom_key(idiom.citation, text.lang) for idiom in idioms], dtype=object),
        is_listed=np.array([idiom.is_listed for idiom in idioms], dtype=bool),
    )
