"""The unit of work for a model: some probes, with the sentences that they need."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.passes import CONTEXT_PIECES
from kpx_spacy.mlm.probes import MAX_WINDOW, first_words, shift, target_words

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

_FRAME_PIECES = 2
_PLACES = ("word_start", "word_end", "sentence_start", "sentence_end")


class Scored(NamedTuple):
    log_probs: np.ndarray
    seconds: float


class ScoringTask(NamedTuple):
    alignment: Alignment
    probes: np.ndarray  # sorted

    @classmethod
    def cut_from(cls, whole: Alignment, probes: np.ndarray) -> ScoringTask:
        """With no more of the text than needs to travel."""
        first, last = first_words(probes[[0, -1]]).tolist()
        words = slice(first, last + MAX_WINDOW)
        start, end = whole.sentence_start[first], whole.sentence_end[words][-1]
        places = {name: getattr(whole, name)[words] - start for name in _PLACES}
        own = Alignment(ids=whole.ids[start:end], is_known=whole.is_known[words], **places)
        return cls(own, shift(probes, -first))

    def pieces(self) -> np.ndarray:
        """The length of a window's pass at its first probe, and 0 at its others."""
        alignment, first = self.alignment, first_words(self.probes)
        windows = self.probes - (target_words(self.probes) - first)
        sizes = (alignment.sentence_end[first] - alignment.sentence_start[first]).clip(
            max=CONTEXT_PIECES
        )
        return (sizes + _FRAME_PIECES) * (np.diff(windows, prepend=-1) != 0)

    def parts(self, n_pieces: int) -> Iterator[np.ndarray]:
        """The probes in runs of whole windows, each just long enough for `n_pieces`.

        Leaving out any of the runs changes no other, so a resumed run makes the very batches of
        an undisturbed one, and gets the same last digits.
        """
        total = np.cumsum(self.pieces())
        start, done = 0, 0
        while start < len(total):
            done = total[min(int(np.searchsorted(total, done + n_pieces)), len(total) - 1)]
            end = int(np.searchsorted(total, done, side="right"))
            yield self.probes[start:end]
            start = end

    def run(self, engine: Engine) -> Scored:
        engine.load()
        start = time.perf_counter()
        log_probs = engine.log_probs(self.alignment, self.probes)
        return Scored(log_probs, time.perf_counter() - start)
