"""Choosing the sentences of a corpus that teach a head what a dictionary's idioms look like."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kpx_spacy.idioms.dictionary import Dictionary, Match
from kpx_spacy.idioms.grammar import Role

# Longer sentences are cut to the clauses around the idiom, which the encoder reads much faster.
_USUAL_WORDS, _MAX_WORDS = 24, 48
_CUTS = frozenset({",", ";", ":", "—", "–", "--"})
_MIN_PLAIN_WORDS = 5
_MAX_PLAIN = 50_000


class Labelled(NamedTuple):
    words: Sequence[str]
    spaces: Sequence[bool]
    matches: list[Match]


def sample_sentences(
    sentences: Iterable[tuple[Sequence[str], Sequence[bool]]],
    dictionary: Dictionary,
    per_entry: int,
    plain_share: float,
) -> list[Labelled]:
    """At most `per_entry` sentences for each entry, and a share of as many without any.

    The choice goes by a hash of the words, so the corpus's order changes nothing.
    """
    heaps: dict[str | None, list[tuple]] = defaultdict(list)
    for words, spaces in sentences:
        for entry, part in _excerpts(words, dictionary):
            item = (_rank(words[part]), tuple(words[part]), tuple(map(bool, spaces[part])))
            heap = heaps[entry]
            if entry is None or item not in heap:
                is_full = len(heap) >= (per_entry if entry else _MAX_PLAIN)
                (heapq.heappushpop if is_full else heapq.heappush)(heap, item)
    plain = sorted(set(heaps.pop(None, [])))
    chosen = sorted({item for heap in heaps.values() for item in heap})
    chosen += plain[::-1][: round(plain_share * len(chosen))]
    return [Labelled(own, spaces, idioms_in(own, dictionary)) for _, own, spaces in sorted(chosen)]


def idioms_in(words: Sequence[str], dictionary: Dictionary) -> list[Match]:
    """The matches that have several words, one of which is no mere grammar."""
    grammar = dictionary.grammar

    def has_content(word: str) -> bool:
        parts = filter(grammar.is_carrying, grammar.parts(word))
        return any(grammar.auxiliaries.isdisjoint(grammar.readings(part)) for part in parts)

    return [
        match
        for match in dictionary.match(words)
        if len(match.members) > 1 and any(has_content(words[place]) for place in match.members)
    ]


def _excerpts(words: Sequence[str], dictionary: Dictionary) -> list[tuple[str | None, slice]]:
    """What a sentence offers for each entry, or for None if it holds no idiom."""
    matches = idioms_in(words, dictionary)
    if not matches:
        is_usable = _MIN_PLAIN_WORDS <= len(words) <= _USUAL_WORDS + _MIN_PLAIN_WORDS
        return [(None, slice(None))] if is_usable else []
    if not all(_is_typical(match, words, dictionary) for match in matches):
        return []
    parts = ((match.entry, _clauses_around(match, words)) for match in matches)
    return [(entry, part) for entry, part in parts if part.stop - part.start <= _MAX_WORDS]


def _is_typical(match: Match, words: Sequence[str], dictionary: Dictionary) -> bool:
    """Most literal matches inflect a fixed word, or have a gap where no verb explains one."""
    parts = dictionary.grammar.parts
    written = {part for word in match.entry.split() for part in parts(word)}
    fixed = (words[place] for place, role in zip(*match[1:], strict=True) if role == Role.FIXED)
    has_gap = match.members[-1] - match.members[0] >= len(match.members)
    return all(written.issuperset(parts(word)) for word in fixed) and (
        not has_gap or not {Role.VERB, Role.OWN}.isdisjoint(match.roles)
    )


def _clauses_around(match: Match, words: Sequence[str]) -> slice:
    cuts = [0, *(place + 1 for place, word in enumerate(words[:-1]) if word in _CUTS), len(words)]
    before = [cut for cut in cuts if cut <= match.members[0]]
    after = [cut for cut in cuts if cut > match.members[-1]][::-1]
    while len(before) > 1 and after[-1] - before[-2] <= _USUAL_WORDS:
        before.pop()
    while len(after) > 1 and after[-2] - before[-1] <= _USUAL_WORDS:
        after.pop()
    return slice(before[-1], after[-1])


def _rank(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(words).encode(errors="replace"))
