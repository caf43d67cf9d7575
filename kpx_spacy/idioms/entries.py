"""Reading a dictionary's entry: its verb, its placeholders and its fixed words."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from kpx_spacy.errors import KpxError
from kpx_spacy.idioms.grammar import CLAUSE_MARKS, Grammar, Role
from kpx_spacy.text.spelling import folded, lowered, normalised

MAX_ENTRY_WORDS = 40
_MAX_VARIANTS = 256
_ANY_WORDS = frozenset({"*", "...", "…"})
_BRACKETS_OR_WORD = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[^\s(\[]+")


class Slot(NamedTuple):
    """A word of an entry. One without a role is an object's place, which any few words fill."""

    role: Role | None
    word: str = ""  # in lower case
    readings: frozenset[str] = frozenset()
    is_carrying: bool = False


@dataclass(frozen=True)
class Pattern:
    """One variant of an entry. The verb and the reflexive move; the body keeps its order."""

    entry: str
    body: tuple[Slot, ...]
    verb: Slot | None
    reflexive: bool

    @cached_property
    def carrying(self) -> list[Slot]:
        return [slot for slot in (*self.body, self.verb) if slot and slot.is_carrying]


def read_entry(entry: str, grammar: Grammar) -> list[Pattern]:
    """A pattern for each choice that brackets and slashes leave: "(just) in time/season"."""
    text = normalised(entry)
    for phrase in grammar.object_phrases:
        text = re.sub(rf"\b{phrase}\b", "*", text)
    choices = [_choices(item) for item in _BRACKETS_OR_WORD.findall(text)]
    if len(entry.split()) > MAX_ENTRY_WORDS or prod(map(len, choices)) > _MAX_VARIANTS:
        raise KpxError(
            f"The dictionary's entry {entry[:60]!r} has more than {MAX_ENTRY_WORDS} words or "
            f"{_MAX_VARIANTS} variants. Give one idiom a line, without its definition."
        )
    variants = (" ".join(choice).split() for choice in product(*choices))
    patterns = (_pattern(entry, words, grammar) for words in variants)
    return list(dict.fromkeys(filter(None, patterns)))


def _choices(item: str) -> list[str]:
    if item[0] in "([":
        return [*item[1:-1].split("/"), ""]
    return item.split("/") if re.search(r"[^\d/]/[^\d/]", item) else [item]


def _pattern(entry: str, words: list[str], grammar: Grammar) -> Pattern | None:
    if grammar.lang == "en" and words[:1] == ["to"] and grammar.is_verb("".join(words[1:2])):
        # Dictionaries write "to spill the beans", but "to say the least" needs its "to".
        pattern = _pattern(entry, words[1:], grammar)
        if pattern and len(pattern.carrying) > 1:
            return pattern
    slots = [slot for word in words for slot in _slots(word, grammar)]
    verb, reflexive = None, False
    if slots and slots[0].word in grammar.reflexive_placeholders and len(slots) > 1:
        reflexive = True
        del slots[0]
    place = -1 if grammar.verb_last else 0
    if len(slots) + reflexive > 1 and _is_verb(slots[place], words, grammar):
        word = words[-1].rstrip(".!?") if grammar.verb_last else slots[place].word
        verb = Slot(Role.VERB, word, frozenset({folded(word)}), is_carrying=True)
        del slots[place]
    if verb and grammar.verb_last and any(slot.is_carrying for slot in slots):
        slots = _without_prepositional_objects(slots, grammar)
    while slots and slots[-1].role is None:
        del slots[-1]
    # After a verb, an object's place tells how wide the gap may be.
    while slots and slots[0].role is None and (grammar.verb_last or not verb):
        del slots[0]
    pattern = Pattern(entry, tuple(slots), verb, reflexive)
    return pattern if verb or any(slot.role == Role.FIXED for slot in slots) else None


def _without_prepositional_objects(slots: list[Slot], grammar: Grammar) -> list[Slot]:
    """Such an object can stand anywhere, or become one word: "Wind davon bekommen"."""
    kept = [
        slot
        for slot, following in pairwise(slots)
        if following.role is not None or slot.word not in grammar.prepositions
    ]
    return [*kept, slots[-1]]


def _is_verb(slot: Slot, words: list[str], grammar: Grammar) -> bool:
    if grammar.verb_last:
        return grammar.is_verb(words[-1].rstrip(".!?"))
    if not grammar.has_rules:
        return slot.is_carrying
    return slot.is_carrying and grammar.is_verb(slot.word)


def _slots(word: str, grammar: Grammar) -> list[Slot]:
    bare = lowered(word).rstrip(",.")
    if word in _ANY_WORDS or bare in grammar.objects:
        return [Slot(None)]
    if bare in grammar.others:
        return [Slot(Role.OTHERS, bare)]
    if bare in grammar.own or grammar.possessives.get(bare) == word:
        return [Slot(Role.OWN, bare)]
    if bare in grammar.reflexive_placeholders:
        return [Slot(Role.REFLEXIVE, bare)]
    return [
        Slot(Role.FIXED, part, grammar.readings(part), grammar.is_carrying(part))
        for part in grammar.parts(word)
        if part not in CLAUSE_MARKS or part == ","
    ]
