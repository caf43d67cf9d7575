"""Choosing, by counts alone, the frames that are worth the model's time."""

import numpy as np

from kpx_spacy.arrays import find_sorted
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.lists.patterns.frames import Frames

# What holds for this share of a frame's occurrences is a fixed part of it.
_FIXED_SHARE = 0.6
_SIGMAS = 3


def attraction(frames: Frames) -> np.ndarray:
    """How much one part raises the chance of the other, in the stronger direction (delta P).

    The chance is taken at its lower confidence bound: among so many frames, five of five happens
    by luck.
    """
    table, part_counts = frames.table, frames.ngrams.table["distinct"].to_numpy()
    left, right = part_counts[table["left"]], part_counts[table["right"]]
    seen = table["distinct"].to_numpy()
    chance = table["slot_width"].to_numpy() / frames.corpus.n_distinct_words
    return np.maximum(
        _lower_bound(seen, left) - right * chance, _lower_bound(seen, right) - left * chance
    )


def _lower_bound(hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """Wilson's bound on a proportion."""
    spread = np.sqrt(np.maximum(hits * (1 - hits / trials), 0) + _SIGMAS**2 / 4)
    return (hits + _SIGMAS**2 / 2 - _SIGMAS * spread) / (trials + _SIGMAS**2)


def is_whole(frames: Frames, strength: np.ndarray) -> np.ndarray:
    """Whether a frame has every word that nearly always comes with it, and no stray one."""
    table, parts = frames.table, frames.ngrams.table
    left, right = table["left"].to_numpy(), table["right"].to_numpy()
    distinct = table["distinct"].to_numpy()
    whole = np.ones(len(table), dtype=bool)
    for first, second in (
        (parts["suffix"].to_numpy()[left], right),
        (left, parts["prefix"].to_numpy()[right]),
    ):
        keys = np.where((first >= 0) & (second >= 0), frames.key(first, second), -1)
        shorter = find_sorted(table["key"].to_numpy(), keys)
        longer = np.flatnonzero(shorter >= 0)
        shorter = shorter[longer]
        completes = distinct[longer] >= _FIXED_SHARE * distinct[shorter]
        whole[shorter[completes]] = False
        whole[longer[~completes & (strength[longer] <= strength[shorter])]] = False
    return whole


def best_with_open_slot(frames: Frames, ranked: np.ndarray, n_rows: int) -> np.ndarray:
    """The first `n_rows` of `ranked` that have an open slot. Most frames need no look."""
    chosen, n_tried = ranked[:0], 0
    while len(chosen) < n_rows and n_tried < len(ranked):
        trying = ranked[n_tried : 4 * max(n_tried, n_rows)]
        chosen = np.concatenate([chosen, trying[_has_open_slot(frames, trying)]])
        n_tried += len(trying)
    return chosen[:n_rows]


def _has_open_slot(frames: Frames, ids: np.ndarray) -> np.ndarray:
    """Whether neither edge of the slot is nearly always the same word."""

    def first_word(found: Occurrences) -> np.ndarray:
        return found.shard.keys(by_lemma=False)[frames.slots(found)[0]]

    def last_word(found: Occurrences) -> np.ndarray:
        last = frames.slots(found)[1] - 1
        return found.shard.keys(by_lemma=False)[last - found.shard.is_break[last]]

    commonest = [
        frames.tally(edge, ids).set_index("type")["n"][ids] for edge in (first_word, last_word)
    ]
    return (
        np.maximum(*commonest).to_numpy() < _FIXED_SHARE * frames.table["distinct"].to_numpy()[ids]
    )
