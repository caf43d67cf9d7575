"""Where one pattern stands in a sentence: inflected, with gaps, and with its verb moved."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from kpx_spacy.idioms.entries import Pattern, Slot
from kpx_spacy.idioms.grammar import CLAUSE_MARKS, Grammar, Role
from kpx_spacy.text.spelling import folded

Placed = dict[int, Role]
"""The parts of a sentence that a pattern has taken."""

# The most words in a gap of each kind.
_MODIFIERS = 2  # "take a long, hard look"
_OBJECT = 5  # "take the loyalty of its staff for granted"
_OWNER = 3  # "pull the old man's leg"
_BEFORE_VERB = 3  # "the beans have been spilled"
_CLAUSE = 14  # "nimmt die Branche ... unter die Lupe"


class Parts:
    """A sentence in the units of `Grammar.parts`."""

    def __init__(
        self, words: Sequence[str], lemmas: Sequence[str] | None, grammar: Grammar
    ) -> None:
        split = list(map(grammar.parts, words))
        for place in range(1, len(words)) if grammar.genitive else ():
            if words[place] in ("'", "’") and words[place - 1].endswith("s"):
                split[place] = (str(grammar.genitive),)  # "the voters' eyes"
        self.grammar, self._words = grammar, words
        self.text = [part for parts in split for part in parts]
        self.word = [place for place, parts in enumerate(split) for _ in parts]
        self.readings = list(map(grammar.readings, self.text))
        for place, word in enumerate(self.word if lemmas else ()):
            if lemmas and lemmas[word] and len(split[word]) == 1 and self.is_carrying(place):
                self.readings[place] |= {folded(lemmas[word])}

    def of_word(self, word: int) -> range:
        return range(bisect_left(self.word, word), bisect_left(self.word, word + 1))

    def at(self, place: int) -> str:
        """Beyond its ends, a sentence reads as full stops."""
        return self.text[place] if 0 <= place < len(self.text) else "."

    def is_carrying(self, place: int) -> bool:
        return self.grammar.is_carrying(self.at(place))

    def is_noun(self, place: int) -> bool:
        """Only where verbs come last: there a capital tells "Griff" from "griff"."""
        if not self.grammar.verb_last or self.at(place - 1) in CLAUSE_MARKS:
            return False
        return self.at(place) not in CLAUSE_MARKS and self._words[self.word[place]][0].isupper()

    def verb(self, place: int) -> str | None:
        """The lemma, if the part looks like a verb."""
        if self.at(place) in CLAUSE_MARKS or self.is_noun(place):
            return None
        lemma = self.grammar.verb_lemma(self.text[place])
        return folded(lemma) if self.grammar.is_verb(lemma) else None

    def in_clause(self, start: int, step: int, most: int) -> Iterator[int]:
        """Places from `start` on, up to a clause mark."""
        for place in range(start, start + step * most, step):
            if self.at(place) in CLAUSE_MARKS:
                return
            yield place


def place_pattern(pattern: Pattern, parts: Parts) -> Iterator[Placed]:
    body = pattern.body
    has_object = bool(body) and body[0].role is None
    while body and body[0].role is None:
        body = body[1:]
    # With one carrying word, a modifier makes another phrase: "in the Red Sea".
    search = _BodySearch(parts, takes_modifiers=len(pattern.carrying) > 1)
    for start in _starts(body, parts):
        if (placed := search.place(body, start, is_first=True)) is None:
            continue
        end = max(placed, default=start - 1) + 1
        if pattern.verb:
            if parts.grammar.verb_last:
                verb = _verb_of_clause(pattern.verb, parts, placed, start, end)
            else:
                reach = _OBJECT if has_object else _reach_of_verb(pattern, parts, start)
                verb = _leading_verb(pattern, parts, start, end, reach)
            if not verb:
                continue
            placed |= verb
        if pattern.reflexive:
            before = parts.in_clause(end - 1, -1, end - start + _CLAUSE)
            free = (place for place in before if place not in placed)
            own = next((p for p in free if parts.at(p) in parts.grammar.reflexives), None)
            if own is None:
                continue
            placed[own] = Role.REFLEXIVE
        yield placed


def _starts(body: Sequence[Slot], parts: Parts) -> Iterable[int]:
    if not body or body[0].role != Role.FIXED:
        return range(len(parts.text))
    is_other = body[0].readings.isdisjoint
    return [place for place, readings in enumerate(parts.readings) if not is_other(readings)]


class _BodySearch:
    """Places slots in their order, with the smallest gaps."""

    def __init__(self, parts: Parts, *, takes_modifiers: bool) -> None:
        self._parts, self._takes_modifiers = parts, takes_modifiers
        # Without this memory, time would grow exponentially with the number of placeholders.
        self._dead_ends: set[tuple[int, int]] = set()

    def place(self, slots: Sequence[Slot], start: int, *, is_first: bool = False) -> Placed | None:
        if not slots:
            return {}
        if (len(slots), start) not in self._dead_ends:
            for placed, after in self._fillings(slots[0], start, is_first):
                if (rest := self.place(slots[1:], after)) is not None:
                    return placed | rest
            self._dead_ends.add((len(slots), start))
        return None

    def _fillings(self, slot: Slot, place: int, is_first: bool) -> Iterator[tuple[Placed, int]]:
        """Each way to fill a slot at a place, with the place after it."""
        parts = self._parts
        grammar, here = parts.grammar, parts.at(place)
        if slot.role is None:
            yield {}, place
            yield from (({}, last + 1) for last in parts.in_clause(place, 1, _OBJECT))
        elif slot.role == Role.REFLEXIVE:
            if here in grammar.reflexives:
                yield {place: slot.role}, place + 1
        elif slot.role != Role.FIXED:
            if here in grammar.possessives:
                yield {place: slot.role}, place + 1
            if slot.role == Role.OTHERS or here == "one":
                owners = parts.in_clause(place, 1, _OWNER + 1)
                yield from (({}, last + 1) for last in owners if _ends_owner(parts, last))
        elif slot.word == ",":
            yield ({place: slot.role}, place + 1) if here == "," else ({}, place)
        elif self._takes_modifiers and not is_first and parts.is_noun(place - 1):
            # Between two phrases of a clause, others may stand: "den Kopf nicht in den Sand".
            for at in parts.in_clause(place, 1, 1 + _OBJECT):
                if not slot.readings.isdisjoint(parts.readings[at]):
                    yield {at: slot.role}, at + 1
                if parts.at(at) == "und":
                    break
        else:
            may_skip = self._takes_modifiers and slot.is_carrying and not is_first
            may_skip = may_skip and _opens_phrase(parts, place - 1)
            for at in parts.in_clause(place, 1, 1 + _MODIFIERS * may_skip):
                if not slot.readings.isdisjoint(parts.readings[at]):
                    yield {at: slot.role}, at + 1
                if not parts.is_carrying(at) or parts.is_noun(at):
                    break


def _ends_owner(parts: Parts, place: int) -> bool:
    if parts.grammar.genitive:
        return parts.at(place) == parts.grammar.genitive
    return parts.is_noun(place) and parts.at(place).endswith("s")


def _opens_phrase(parts: Parts, place: int) -> bool:
    return parts.at(place) in parts.grammar.articles or parts.at(place) in parts.grammar.possessives


def _reach_of_verb(pattern: Pattern, parts: Parts, start: int) -> int:
    """How many words may stand between a verb and the rest, where the entry names no object."""
    if parts.at(start) in parts.grammar.prepositions:
        return _OBJECT - 1 if len(pattern.carrying) > 1 else _MODIFIERS
    return _MODIFIERS


def _leading_verb(pattern: Pattern, parts: Parts, start: int, end: int, reach: int) -> Placed:
    grammar, verb = parts.grammar, pattern.verb
    assert verb
    for place in parts.in_clause(start - 1, -1, reach + 1):
        if not verb.readings.isdisjoint(parts.readings[place]):
            return {place: Role.VERB}
        # Such a word begins another phrase, to which the rest belongs: "kick at the bucket".
        here = parts.at(place)
        if (here in grammar.prepositions and here != "of") or here in ("and", "or"):
            break
        if verb.word in grammar.auxiliaries and parts.verb(place):
            break  # "did not get away with" is not "do away with"
        if place == start - 1 and _opens_phrase(parts, place) and here != "her":
            break
    if len(pattern.carrying) < 2 or parts.at(start) in grammar.prepositions:
        return {}
    is_passive = False
    for place in parts.in_clause(end, 1, _BEFORE_VERB + 1):
        if is_passive and not verb.readings.isdisjoint(parts.readings[place]):
            return {} if parts.at(place).endswith("ing") else {place: Role.VERB}
        is_passive |= not grammar.passive_auxiliaries.isdisjoint(parts.readings[place])
    return {}


def _verb_of_clause(verb: Slot, parts: Parts, body: Placed, start: int, end: int) -> Placed:
    """The verb at the end of its clause, or else in second place, with its particle at the end."""
    grammar = parts.grammar
    is_auxiliary = not verb.readings.isdisjoint(grammar.auxiliaries)

    def is_form(place: int, lemmas: frozenset[str]) -> bool:
        return not lemmas.isdisjoint(parts.readings[place]) and not parts.is_noun(place)

    ends_in_other_verb = False
    for place in parts.in_clause(end, 1, _OBJECT):
        if is_form(place, verb.readings):
            return {place: Role.VERB}
        if (ends_in_other_verb := bool(parts.verb(place))) or parts.at(place) == "und":
            break
    last = [*parts.in_clause(end, 1, _CLAUSE)]
    last = last[: next((n for n, p in enumerate(last) if parts.at(p) == "und"), None)][-1:]
    particle = next((parts.at(p) for p in last if parts.at(p) in grammar.particles), "")
    if not verb.word.startswith(particle) or (is_auxiliary and last and parts.verb(last[0])):
        return {}
    stem = frozenset({folded(verb.word.removeprefix(particle))})
    inside = (place for place in range(end - 1, start, -1) if place not in body)
    earlier = chain(inside, parts.in_clause(start - 1, -1, _CLAUSE))
    for place in [end] if ends_in_other_verb else earlier:
        # "seine" and "sein Haus" are no forms of the verb "sein".
        if is_form(place, stem) and parts.at(place) not in grammar.possessives:
            return {place: Role.VERB} | ({last[0]: Role.PARTICLE} if particle else {})
    return {}
