"""Every occurrence of an inventory's idioms, and which matches are only literal uses."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.scoring.tagging import CorpusTagger, Tags
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.idioms.citation import idiom_key
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.text.spans import MAX_GAPPED_WORDS, Spans

# Only a head that knows an idiom somewhere can tell where its words are meant literally.
_KNOWS = 0.5
# A dictionary vouches for its entry, which the head may know less well than its own finds.
_LITERAL, _LITERAL_IF_LISTED = 0.1, 0.02
# Between rivals, a member speaks for its span above this membership.
_EVEN_MEMBERSHIP = 0.1
# Twice the finds outweigh one more member, unless that is the second word with a meaning.
_WEIGHT_OF_MEMBER, _WEIGHT_OF_SUPPORT, _WEIGHT_OF_CARRYING = 0.3, 0.5, 0.8
_LEAST_SUPPORT = 0.1
_STRETCH_WORDS, _MARGIN_WORDS = 200, 40

type _Candidate = tuple[int, int, int]  # its type, its start and the bits of its members


@dataclass(frozen=True)
class Uses(Occurrences):
    """One that `is_stump` gave way to a longer idiom. Without a head, `confidence` is NaN."""

    _: KW_ONLY
    confidence: np.ndarray
    is_literal: np.ndarray
    is_stump: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return ~self.is_literal & ~self.is_stump


class IdiomSearch:
    """Looks for the rows of `take_inventory`, by the head and by their citation forms."""

    def __init__(
        self, inventory: pd.DataFrame, tagger: CorpusTagger | None, listed: Dictionary
    ) -> None:
        self._tagger, self._listed, self._lang = tagger, listed, listed.grammar.lang
        self._types = {key: number for number, key in enumerate(inventory["key"])}
        self._is_listed = inventory["listed"].to_numpy()
        literal_below = np.where(self._is_listed, _LITERAL_IF_LISTED, _LITERAL)
        self._literal_below = literal_below * (inventory["best"].to_numpy() >= _KNOWS)
        support = np.log(inventory["support"].clip(lower=_LEAST_SUPPORT))
        merit = _WEIGHT_OF_SUPPORT * support + _WEIGHT_OF_CARRYING * inventory["carrying"]
        self._merit = merit.to_numpy()
        new = inventory["phrase"][~self._is_listed]
        self._new = Dictionary(new, self._lang)
        self._entry_types = {" ".join(phrase.split()): number for number, phrase in new.items()}
        self._entry_types |= {entry: self._type_of(entry) for entry in listed.entries}

    def __call__(self, shard: Shard) -> Uses:
        """In the order of type, and then of the text."""
        tags = self._tagger.tags(shard) if self._tagger else None
        membership = tags.membership if tags else np.full(len(shard), np.nan)
        candidates = {*self._matches(shard), *(self._finds(tags) if tags else ())}
        type_, start, members = np.array(sorted(candidates), dtype=np.int64).reshape(-1, 3).T
        spans = Spans.from_members(shard, start, members)
        confidence = spans.mean(membership)
        found = Uses(
            shard,
            start,
            spans.end,
            members=members,
            type=type_,
            confidence=confidence,
            is_literal=confidence < self._literal_below[type_],
            is_stump=np.zeros(len(start), dtype=bool),
        )
        return self._without_rivals(found)

    def _type_of(self, citation: str) -> int:
        return self._types.get(idiom_key(citation, self._lang), -1)

    def _finds(self, tags: Tags) -> Iterator[_Candidate]:
        assert tags.finds.members is not None
        types = map(self._type_of, tags.citations)
        finds = zip(types, tags.finds.start.tolist(), tags.finds.members.tolist(), strict=True)
        return (find for find in finds if find[0] >= 0)

    def _matches(self, shard: Shard) -> Iterator[_Candidate]:
        all_lemmas = shard.column("lemma") if shard.has("lemma") else None
        for part, own in _stretches(shard):
            words = shard.forms[shard.form[part]].tolist()
            lemmas = None if all_lemmas is None else all_lemmas[part].tolist()
            matches = self._listed.match(words, lemmas) if len(self._listed) else []
            # To the matcher, the "something" of "say something" is a placeholder.
            matches += [m for m in self._new.every_match(words, lemmas) if len(m.members) > 1]
            for entry, members, _ in matches:
                if part.start + members[0] in own and members[-1] - members[0] < MAX_GAPPED_WORDS:
                    bits = sum(1 << word - members[0] for word in members)
                    yield self._entry_types[entry], part.start + members[0], bits

    def _without_rivals(self, found: Uses) -> Uses:
        """Of two that share half of either's words, the likelier one stands.

        So a stump gives way to its whole, and a rare variant to the usual form. A listed idiom
        gives way only to itself.
        """
        words, owners = found.member_words()
        sizes = np.bincount(owners, minlength=len(found))
        merit = _WEIGHT_OF_MEMBER * sizes * (np.nan_to_num(found.confidence) - _EVEN_MEMBERSHIP)
        merit += self._merit[found.type]
        members = [set(own.tolist()) for own in np.split(words, np.cumsum(sizes)[:-1])]
        types, (stands, is_stump) = found.type.tolist(), np.zeros((2, len(found)), dtype=bool)
        taken: dict[int, list[int]] = {}

        def gives_way(own: int, other: int) -> bool:
            if types[own] == types[other] or self._is_listed[types[own]]:
                return types[own] == types[other]
            if self._is_listed[types[other]] and members[other] < members[own]:
                return False  # A dictionary may lack the longer idiom.
            n_shared = len(members[own] & members[other])
            return 2 * n_shared >= min(len(members[own]), len(members[other]))

        for own in np.lexsort([-merit, ~self._is_listed[found.type], found.is_literal]).tolist():
            others = {other for word in members[own] for other in taken.get(word, ())}
            winners = [other for other in others if gives_way(own, other)]
            is_stump[own] = any(
                types[other] != types[own] and members[own] < members[other] for other in winners
            )
            if not winners:
                stands[own] = True
                for word in members[own]:
                    taken.setdefault(word, []).append(own)
        return replace(found, is_stump=is_stump)[stands | is_stump]


def _stretches(shard: Shard) -> Iterator[tuple[slice, range]]:
    """What the matcher reads at a time, and where in that its matches may begin.

    A text without full stops is one sentence, in which the words of every idiom would occur.
    """
    for first, end in pairwise(shard.sentence_bounds.tolist()):
        for start in range(first, end, _STRETCH_WORDS):
            own = range(start, start + _STRETCH_WORDS)
            yield slice(max(first, start - _MARGIN_WORDS), min(end, own.stop + _MARGIN_WORDS)), own
