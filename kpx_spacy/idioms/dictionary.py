"""Finding a dictionary's entries in all their forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kpx_spacy.idioms.citation import idiom_key
from kpx_spacy.idioms.entries import Pattern, read_entry
from kpx_spacy.idioms.grammar import Role, grammar_of
from kpx_spacy.idioms.matching import Parts, place_pattern
from kpx_spacy.text.spelling import folded, normalised


class Match(NamedTuple):
    """An entry in a sentence: the places of its words, in order, and the role of each."""

    entry: str
    members: tuple[int, ...]
    roles: tuple[Role, ...]


class Dictionary:
    """Citation forms as dictionaries write them, such as "pull someone's leg".

    A match goes by words alone, so it may be a literal use.
    """

    def __init__(self, entries: Iterable[str], lang: str) -> None:
        self.grammar = grammar_of(lang)
        self.entries = list(dict.fromkeys(" ".join(entry.split()) for entry in entries))
        patterns = [
            pattern for entry in self.entries for pattern in read_entry(entry, self.grammar)
        ]
        self._by_key = {idiom_key(entry, lang): entry for entry in reversed(self.entries)}
        # Each pattern is filed under the word that the fewest others have.
        needs = [self._needed_words(pattern) for pattern in patterns]
        counts = Counter(word for needed in needs for word in needed)
        self._index: dict[str, list[tuple[Pattern, list[frozenset[str]]]]] = defaultdict(list)
        for pattern, needed in zip(patterns, needs, strict=True):
            for reading in min(needed, key=lambda word: (counts[word], -len(min(word)))):
                self._index[reading].append((pattern, needed))

    def __len__(self) -> int:
        return len(self.entries)

    def entry_for(self, citation: str) -> str | None:
        """The entry that is the same idiom as a citation form."""
        return self._by_key.get(idiom_key(citation, self.grammar.lang))

    def match(self, words: Sequence[str], lemmas: Sequence[str] | None = None) -> list[Match]:
        """The entries in a sentence, by their first word. A match within another is left out."""
        found = self.every_match(words, lemmas)
        kept: list[Match] = []
        owners: dict[int, list[Match]] = defaultdict(list)
        for match in sorted(found, key=lambda match: _precedence(match, words)):
            members = set(match.members)
            rivals = (other for member in members for other in owners[member])
            if not any(o.entry == match.entry or members <= set(o.members) for o in rivals):
                kept.append(match)
                for member in members:
                    owners[member].append(match)
        return sorted(kept, key=lambda match: match.members)

    def every_match(self, words: Sequence[str], lemmas: Sequence[str] | None = None) -> set[Match]:
        parts = Parts(words, lemmas, self.grammar)
        return {
            match
            for pattern in self._candidates(parts)
            for roles in place_pattern(pattern, parts)
            if (match := _to_words(pattern, roles, parts, words))
        }

    def _candidates(self, parts: Parts) -> Iterator[Pattern]:
        present = frozenset().union(*parts.readings)
        for reading in present & self._index.keys():
            for pattern, needed in self._index[reading]:
                if not any(map(present.isdisjoint, needed)):
                    yield pattern

    def _needed_words(self, pattern: Pattern) -> list[frozenset[str]]:
        fixed = [slot for slot in pattern.body if slot.role == Role.FIXED and slot.word != ","]
        needed = [slot.readings for slot in [s for s in fixed if s.is_carrying] or fixed]
        if verb := pattern.verb:
            stems = (verb.word.removeprefix(particle) for particle in self.grammar.particles)
            needed.append(verb.readings | set(map(folded, stems)))
        return needed or [frozenset(",")]


def _to_words(
    pattern: Pattern, roles: dict[int, Role], parts: Parts, words: Sequence[str]
) -> Match | None:
    """None if the entry has only a half of a compound."""
    by_word = {parts.word[place]: role for place, role in sorted(roles.items(), reverse=True)}
    for word in by_word:
        if any(place not in roles and parts.is_carrying(place) for place in parts.of_word(word)):
            return None
    for before, after in pairwise(sorted(by_word)):
        if after - before == 2 and normalised(words[before + 1]) == "-":
            by_word[before + 1] = Role.FIXED
    members = tuple(sorted(by_word))
    return Match(pattern.entry, members, tuple(by_word[member] for member in members))


def _precedence(match: Match, words: Sequence[str]) -> tuple:
    """Longer matches come first, then tighter ones, then those spelt as their entry is."""
    spelt = set(folded(match.entry).split())
    n_same = sum(folded(words[member]) in spelt for member in match.members)
    return -len(match.members), match.members[-1] - match.members[0], -n_same, match
