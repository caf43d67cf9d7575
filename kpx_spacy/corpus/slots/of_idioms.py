"""An idiom's slots: each word with a meaning, and the other words that stand in its place.

"Spilled the tea" is no occurrence of "spill the beans", so the corpus is searched for the rest.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.corpus.slots.places import EXAMPLES, FoundSlot, Place, Rows, places_of
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.idioms.grammar import grammar_of
from kpx_spacy.text.function_words import is_function_word
from kpx_spacy.text.spans import Spans
from kpx_spacy.text.words import remembered

# An idiom's shapes are learnt from its first occurrences.
_USES_READ = 20
_ANY_POSSESSIVE = np.uint64(1)

type _Name = tuple[int, int]  # a member's lemma, and how many earlier members have it too
type _Positions = Callable[[int], np.ndarray]


class _Rest(NamedTuple):
    """The lemmas of the other members: those that run on from the slot, and those beyond a gap."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    apart: tuple[int, ...]


class _Use(NamedTuple):
    """One member of one occurrence. It has no `rest` if that would match all over the corpus."""

    frame: str
    word: str
    place: Place
    rest: _Rest | None


class _Sought(NamedTuple):
    slot: FoundSlot
    lemma: int
    rests: list[_Rest]


def idiom_slots(rows: Rows) -> dict[int, list[FoundSlot]]:
    """The slots of each rank, in the order of its commonest form."""
    uses: dict[int, list[dict[_Name, _Use]]] = {rank: [] for rank in rows.phrases}
    for shard, occurrences in rows.by_shard():
        for rank, found in occurrences.items():
            chosen = np.flatnonzero(~shard.is_repeat[found.start])[: _USES_READ - len(uses[rank])]
            uses[rank] += [dict(_uses(found[number])) for number in chosen[:, None]]
    sought = {rank: list(_slots(own)) for rank, own in uses.items()}
    rests = {rest for own in sought.values() for wanted in own for rest in wanted.rests}
    lemmas = {lemma for rest in rests for part in rest for lemma in part}
    for shard, occurrences in rows.by_shard() if rests else ():
        positions = _positions(shard, lemmas)
        for rank, found in occurrences.items():
            for wanted in sought[rank]:
                if wanted.rests:
                    wanted.slot.count(shard, _fillers(wanted, found, positions))
    return {rank: [wanted.slot for wanted in own] for rank, own in sought.items()}


def _uses(found: Spans[Shard]) -> Iterator[tuple[_Name, _Use]]:
    """The members of one occurrence that have a meaning."""
    shard, (members, _) = found.text, found.member_words()
    lemmas, is_carrying = _lemmas(shard)[members].tolist(), _is_carrying(shard)[members]
    starts_run = np.diff(members, prepend=members[0] - 1) > 1
    words, run = [_inside_sentence(shard, member) for member in members], np.cumsum(starts_run)
    spaces = np.where(starts_run, " … ", np.where(shard.space_after[members - 1], " ", ""))
    for number in np.flatnonzero(is_carrying).tolist():
        first, past = np.searchsorted(run, [run[number], run[number] + 1])
        parts = lemmas[first:number], lemmas[number + 1 : past], lemmas[:first] + lemmas[past:]
        n_others = np.count_nonzero(~shard.is_punct[members]) - 1
        is_telling = past - first > 1 and n_others > 1 and is_carrying.sum() > 1
        written = [*words[:number], "_", *words[number + 1 :]]
        start = members[number : number + 1]
        use = _Use(
            "".join(space + word for space, word in zip(spaces, written, strict=True)).strip(),
            words[number],
            Place(*places_of(found, start, start + 1).to_numpy()[0].tolist()),
            _Rest(*map(tuple, parts)) if is_telling else None,
        )
        yield (lemmas[number], lemmas[:number].count(lemmas[number])), use


def _inside_sentence(shard: Shard, token: int) -> str:
    """A word without the capital that it owes to its place."""
    form = str(shard.forms[shard.form[token]])
    return shard.lexicon.word(form, is_initial=True) if shard.is_initial[token] else form


def _slots(occurrences: list[dict[_Name, _Use]]) -> Iterator[_Sought]:
    for names, _ in Counter(map(tuple, occurrences)).most_common(1):
        usual_first = sorted(occurrences, key=lambda members: tuple(members) != names)
        for name in names:
            uses = [members[name] for members in usual_first if name in members]
            slot = FoundSlot(uses[0].frame, uses[0].word, [use.place for use in uses[:EXAMPLES]])
            yield _Sought(slot, name[0], list(dict.fromkeys(use.rest for use in uses if use.rest)))


def _fillers(sought: _Sought, own: Spans[Shard], positions: _Positions) -> pd.DataFrame:
    """The places of other words in the slot, outside the idiom's `own` occurrences."""
    shard = own.text
    start = np.unique(np.concatenate([_matches(shard, rest, positions) for rest in sought.rests]))
    start = start[_is_carrying(shard)[start] & (_lemmas(shard)[start] != sought.lemma)]
    start = np.setdiff1d(start, concatenated_ranges(own.start, own.end)[0])
    return places_of(Spans(shard, start, start + 1), start, start + 1)


def _matches(shard: Shard, rest: _Rest, positions: _Positions) -> np.ndarray:
    """The tokens that have the rest around them, in their sentence."""
    beside = [*enumerate(rest.before, -len(rest.before)), *enumerate(rest.after, 1)]
    start = min((positions(lemma) - offset for offset, lemma in beside), key=len)
    start = start[(start >= len(rest.before)) & (start < len(shard) - len(rest.after))]
    first, last = start - len(rest.before), start + len(rest.after)
    fits = shard.sentence[first] == shard.sentence[last]
    for offset, lemma in beside:
        fits &= _lemmas(shard)[start + offset] == lemma
    line = places_of(Spans(shard, start, start + 1), start, start + 1)
    bounds = np.stack([line["line_start"], first, last + 1, line["line_end"]])
    for lemma in rest.apart:
        n_before, _, n_after = np.diff(np.searchsorted(positions(lemma), bounds), axis=0)
        fits &= n_before + n_after > 0
    return start[fits]


def _positions(shard: Shard, lemmas: set[int]) -> _Positions:
    """Where each of some lemmas stands, from one pass over the shard."""
    hits = np.flatnonzero(pd.Index(_lemmas(shard)).isin(np.fromiter(lemmas, np.uint64)))
    found = _lemmas(shard)[hits]
    return cache(lambda lemma: hits[found == lemma])


@remembered
def _lemmas(shard: Shard) -> np.ndarray:
    grammar, lemmas = grammar_of(shard.lang), shard.keys(by_lemma=shard.lexicon.knows_lemmas)
    return np.where(shard.where_lower(grammar.possessives.__contains__), _ANY_POSSESSIVE, lemmas)


@remembered
def _is_carrying(shard: Shard) -> np.ndarray:
    has_meaning = shard.has_letter & shard.where_lower(grammar_of(shard.lang).is_carrying)
    return has_meaning & ~is_function_word(shard) & (_lemmas(shard) != _ANY_POSSESSIVE)
