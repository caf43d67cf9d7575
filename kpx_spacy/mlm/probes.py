"""Probes: requests for the probability of one word while a window of words is masked.

A probe is one integer, so that sets of them sort, join and store as plain arrays. From the top,
its bits hold the window's first word, the mask (one bit a word, gaps allowed) and the target's
place in the window.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kpx_spacy.arrays import find_sorted

MAX_WINDOW = 30
_TARGET_BITS = 5
_START_SHIFT = MAX_WINDOW + _TARGET_BITS

LogProbs = Callable[[np.ndarray], np.ndarray]
"""From probes to their base-2 log-probabilities."""


class Probe(NamedTuple):
    """A probe relative to a span, whose first word is 0.

    `given` is the visible word whose influence is being measured. If the mask hides all of its
    pieces too, there is nothing to measure.
    """

    masked: tuple[int, ...]
    target: int
    given: int | None = None

    def at(self, starts: np.ndarray) -> np.ndarray:
        """This probe for the spans that begin at the words `starts`."""
        first = min(self.masked)
        mask = sum(1 << (word - first) for word in self.masked)
        return shift(np.int64(mask << _TARGET_BITS | (self.target - first)), starts + first)


def shift(probes: np.ndarray | np.int64, n_words: np.ndarray | int) -> np.ndarray:
    """The same probes, `n_words` further on."""
    return probes + (np.asarray(n_words, dtype=np.int64) << _START_SHIFT)


def first_words(probes: np.ndarray) -> np.ndarray:
    return probes >> _START_SHIFT


def target_words(probes: np.ndarray) -> np.ndarray:
    return first_words(probes) + (probes & ((1 << _TARGET_BITS) - 1))


def windows_of(probes: np.ndarray) -> np.ndarray:
    """For each probe, the one with the same mask whose target is the window's first word."""
    return probes >> _TARGET_BITS << _TARGET_BITS


def masked_words(probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every masked word of every probe, in order, and beside each the number of its probe."""
    masks = (probes >> _TARGET_BITS) & ((1 << MAX_WINDOW) - 1)
    width = int(masks.max(initial=0)).bit_length()
    owners, places = np.nonzero(masks[:, None] >> np.arange(width) & 1)
    return first_words(probes)[owners] + places, owners


def whole_windows(probes: np.ndarray) -> np.ndarray:
    """Sorted probes for every masked word of these probes' windows, which one pass yields."""
    windows = np.unique(windows_of(probes), return_counts=True)[0]  # sorts, which beats hashing
    words, owners = masked_words(windows)
    return windows[owners] + words - first_words(windows)[owners]


@dataclass
class KnownProbes:
    """Log-probabilities that are already known, by any sortable key."""

    keys: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    log_probs: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.float32))

    def lacks(self, keys: np.ndarray) -> np.ndarray:
        return find_sorted(self.keys, keys) < 0

    def add(self, keys: np.ndarray, log_probs: np.ndarray) -> None:
        """Learn more. Values that are already known stay as they are."""
        self.keys, first = np.unique(np.concatenate([self.keys, keys]), return_index=True)
        self.log_probs = np.concatenate([self.log_probs, log_probs])[first]

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        return self.log_probs[np.searchsorted(self.keys, keys)]
