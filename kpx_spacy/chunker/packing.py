"""Masking several windows of a sentence in one pass.

A word's probability changes little when words further off are masked too. That is too rough for a
score that is reported, but enough to tell chunks by, and a sentence takes a few passes instead of
one for each window.
"""

from dataclasses import dataclass

import numpy as np

from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.passes import CONTEXT_PIECES
from kpx_spacy.mlm.probes import MAX_WINDOW, Probe

VISIBLE_WORDS_BETWEEN = 4
# The rest of the model's context is left for the words on either side.
_MAX_PIECES = CONTEXT_PIECES // 2


@dataclass
class _Pass:
    masked: list[int]
    windows: list[int]


def packed_probes(starts: np.ndarray, lengths: np.ndarray, alignment: Alignment) -> np.ndarray:
    """For each window, the probes of its first and last word. A sentence is packed by itself."""
    probes = np.empty((len(starts), 2), dtype=np.int64)
    for shared in _share_passes(starts, lengths, alignment):
        origin = shared.masked[0]
        base = Probe(tuple(word - origin for word in shared.masked), 0).at(np.array(origin))
        first = starts[shared.windows] - origin
        # A probe's lowest bits are its target's place.
        probes[shared.windows] = base + np.c_[first, first + lengths[shared.windows] - 1]
    return probes


def _share_passes(starts: np.ndarray, lengths: np.ndarray, alignment: Alignment) -> list[_Pass]:
    word_start, word_end = alignment.word_start.tolist(), alignment.word_end.tolist()
    # The start alone would not tell a sentence that has no pieces from the next.
    sentence = (alignment.sentence_start + alignment.sentence_end).tolist()
    passes: list[_Pass] = []
    open_passes: list[_Pass] = []  # the one that was added to longest ago comes first
    for window in np.lexsort((lengths, starts)).tolist():
        start, end = int(starts[window]), int(starts[window] + lengths[window])
        open_passes = [
            candidate
            for candidate in open_passes
            if sentence[candidate.masked[0]] == sentence[start]
            and start - candidate.masked[0] < MAX_WINDOW
        ]
        for index, candidate in enumerate(open_passes):
            first, last = candidate.masked[0], candidate.masked[-1]
            if (
                start - last > VISIBLE_WORDS_BETWEEN
                and end - first <= MAX_WINDOW
                and word_end[end - 1] - word_start[first] <= _MAX_PIECES
            ):
                chosen = open_passes.pop(index)
                break
        else:
            passes.append(chosen := _Pass([], []))
        chosen.masked += range(start, end)
        chosen.windows.append(window)
        open_passes.append(chosen)
    return passes
