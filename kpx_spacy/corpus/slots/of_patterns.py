"""A pattern's slot: what stands between its two fixed parts."""

import numpy as np

from kpx_spacy.corpus.slots.places import EXAMPLES, FoundSlot, Rows, places_of
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.text.spans import Spans, without_outer_breaks


def pattern_slots(rows: Rows) -> dict[int, list[FoundSlot]]:
    """The slot of each rank. An open end is none, since nothing tells where its filler ends."""
    sizes = _part_sizes(rows)
    slots = {rank: FoundSlot(rows.phrases[rank]) for rank in sizes}
    for shard, occurrences in rows.by_shard():
        for rank, (n_left, n_right) in sizes.items():
            found = occurrences[rank]
            bounds = without_outer_breaks(shard, found.start + n_left, found.end - n_right)
            slots[rank].count(shard, places_of(found, *bounds))
    for slot in slots.values():
        slot.examples = list(slot.fillers(2 * EXAMPLES)[0])[:EXAMPLES]
    return {rank: [slots[rank]] if rank in slots else [] for rank in rows.phrases}


def _part_sizes(rows: Rows) -> dict[int, tuple[int, int]]:
    """The tokens of each row's two parts, from an occurrence that is spelt as the row is.

    A row that a comparison took from the background may have none.
    """
    sizes: dict[int, tuple[int, int]] = {}
    for _, occurrences in rows.by_shard():
        for rank in occurrences.keys() - sizes.keys():
            left, right = rows.phrases[rank].removesuffix(" _").split(" _ ")
            n_left = _tokens_of(left, occurrences[rank], at_end=False)
            n_right = _tokens_of(right, occurrences[rank], at_end=True)
            if n_left and n_right:
                sizes[rank] = n_left, n_right
        if len(sizes) == len(rows.phrases):
            break
    return sizes


def _tokens_of(part: str, found: Spans[Shard], *, at_end: bool) -> int:
    """0 if no occurrence starts with the part, or ends with it."""
    for size in range(1, int(np.min(found.length, initial=len(part) + 1))):
        start = found.end - size if at_end else found.start
        if part.casefold() in map(str.casefold, found.text.texts(start, start + size)):
            return size
    return 0
