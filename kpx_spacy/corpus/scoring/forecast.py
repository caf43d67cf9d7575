"""How long a run will take, from the work that its lists plan and the pace of their models."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.corpus.scoring.tasks import Scored
from kpx_spacy.wording import duration

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine

PIECES_PER_WORD = 4 / 3
# Counting, ranking and the report, on two cores.
_WORDS_PER_SECOND = 200_000
_ROW_PIECES, _TASKS_IN_A_TIMING = 32, 16


class Work(NamedTuple):
    """The pieces that a list will run through a model: infinite if only counting could tell."""

    prober: CorpusProber | None = None
    pieces: float = 0

    @property
    def operations(self) -> float:
        """Up to a constant factor."""
        if self.prober is None:
            return self.pieces
        return self.pieces * self.prober.engine.n_layers * self.prober.engine.width**2


UNKNOWN_WORK = Work(pieces=np.inf)


class PaceTask(NamedTuple):
    n_rows: int

    def run(self, engine: Engine) -> Scored:
        from kpx_spacy.mlm.states import row_states

        rows = [np.full(min(_ROW_PIECES, engine.max_pieces), engine.aligner.mask_id)] * self.n_rows
        engine.load(needs_head=False)
        list(row_states(engine, rows[:1]))  # The first pass warms up.
        start = time.perf_counter()
        n_pieces = sum(len(states) for _, states in row_states(engine, rows))
        return Scored(np.empty(0), (time.perf_counter() - start) / n_pieces)


def forecast(work: Iterable[Work], n_words: int) -> str:
    pieces: dict[CorpusProber | None, float] = defaultdict(float)
    for prober, n_pieces in work:
        pieces[prober] += n_pieces
    if pieces.pop(None, 0):
        return "With these options the time depends on the counts. --dry-run estimates it."
    seconds = n_words / _WORDS_PER_SECOND
    for prober, n_pieces in pieces.items():
        assert prober is not None
        devices = prober.devices
        task = PaceTask(max(devices.task_pieces // _TASKS_IN_A_TIMING // _ROW_PIECES, 1))
        paces = [
            done.seconds for _, done in devices.score(prober.engine, [(0, task)] * devices.size)
        ]
        seconds += n_pieces * float(np.mean(paces)) / devices.size
    return f"Expect about {duration(max(seconds, 1))}, or less where the store has scores already."
