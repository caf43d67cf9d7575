"""A dry run: the whole job with made-up probabilities, to count and time the model's work.

Which types get more contexts depends on their scores, so the made-up ones imitate a real model's
in what decides that: types differ, and a type's contexts disagree. Stored scores are used as they
are.
"""

import random
import time
from dataclasses import dataclass
from itertools import chain, cycle, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kpx_spacy.compute.workers import TaskResults, Tasks
from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.corpus.scoring.tasks import Scored, ScoringTask
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.mlm.probes import masked_words, target_words
from kpx_spacy.store.layout import ScoreFolder
from kpx_spacy.wording import counted, duration

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.devices import Devices
    from kpx_spacy.mlm.engine import Engine

# The model is timed on slices of a few of the tasks, for about this long.
_TIMING_SECONDS, _SLICES, _SLICES_PER_TASK = 10, 12, 8
_LEAST_TIMED = 3
# Bits of surprise, alone and beside other masks, and how they vary between types and contexts.
_BITS_ALONE, _BITS_MASKED, _TYPE_SPREAD, _CONTEXT_SPREAD = 1.0, 7.0, 1.0, 1.0


@dataclass(frozen=True)
class ModelWork:
    """What the store lacks for one model. A window is one pass over its sentence's pieces."""

    model: str
    device: str
    precision: str
    windows: int
    pieces: int
    seconds: float


@dataclass(frozen=True)
class Estimate:
    """The work of a run that follows its dry run. `other_seconds` is all but the models'."""

    words: int
    documents: int
    models: list[ModelWork]
    other_seconds: float

    @property
    def seconds(self) -> float:
        return self.other_seconds + sum(model.seconds for model in self.models)

    def __str__(self) -> str:
        lines = [
            f"Model: {work.model} ({work.precision} on {work.device}): "
            f"{counted(work.windows, 'window')} to score, {counted(work.pieces, 'piece')} in all, "
            f"{duration(work.seconds)}"
            for work in self.models
        ]
        lines.append(f"Counting, ranking and the report: {duration(self.other_seconds)}")
        return "\n".join([*lines, f"Estimated time: {duration(self.seconds)}"])


class RehearsingProber(CorpusProber):
    """Its probabilities go into `scratch`, and never into the store."""

    def __init__(self, engine: "Engine", devices: "Devices", store: Path, *, scratch: Path) -> None:
        super().__init__(engine, devices, store)
        self._folders.append(ScoreFolder(scratch, self._folders[0].model))
        self._n_windows = self._n_pieces = 0
        self._random = random.Random(0)
        self._sample: list[tuple[float, ScoringTask]] = []

    def measure(self, name: str) -> ModelWork:
        engine, seconds = self.engine, self._time() if self._n_pieces else 0.0
        work = self._n_windows, self._n_pieces, seconds
        return ModelWork(name, self.devices.name, engine.identity.precision, *work)

    def _label(self, label: str) -> str:
        return label.replace("Scoring", "Planning")

    def _score(self, tasks: Tasks) -> TaskResults:
        for note, task in tasks:
            pieces = task.pieces()
            self._n_windows += int(np.count_nonzero(pieces))
            self._n_pieces += int(pieces.sum())
            # A task's chance to stay in the sample grows with its size.
            self._sample.append((self._random.expovariate(pieces.sum()), task))
            self._sample = sorted(self._sample, key=lambda drawn: drawn[0])[:_SLICES]
            yield note, Scored(_made_up(task), 0.0)

    def _time(self) -> float:
        """From slices that run where the real tasks would, as many at once."""
        size, slices = self.devices.size, []
        for _, task in self._sample:
            parts = list(task.parts(self.devices.task_pieces // _SLICES_PER_TASK))
            slices.append(
                ScoringTask.cut_from(task.alignment, self._random.choice(parts[:-1] or parts))
            )
        start = time.perf_counter()
        warm_up = list(self.devices.score(self.engine, [(0, slices[0])] * size))
        loading = max(time.perf_counter() - start - max(done.seconds for _, done in warm_up), 0)
        start = time.perf_counter()
        tasks = ((task.pieces().sum(), task) for task in islice(cycle(slices), len(slices) * size))
        in_time = takewhile(lambda _: time.perf_counter() - start < _TIMING_SECONDS, tasks)
        timed = list(self.devices.score(self.engine, chain(islice(tasks, _LEAST_TIMED), in_time)))
        # Tasks that share a device wait for each other, and that time counts once.
        busy = min(sum(done.seconds for _, done in timed), size * (time.perf_counter() - start))
        pace = busy / sum(pieces for pieces, _ in timed)
        n_busy = min(size, -(-self._n_pieces // self.devices.task_pieces))
        return float(loading + self._n_pieces * pace / n_busy)


def _made_up(task: ScoringTask) -> np.ndarray:
    from scipy.special import ndtri

    def normal(keys: np.ndarray) -> np.ndarray:
        return ndtri(((keys >> np.uint64(12)) + 0.5) / 2.0**52)

    alignment, (words, owners) = task.alignment, masked_words(task.probes)
    targets, n_masked = target_words(task.probes), np.bincount(owners)
    first_piece = np.append(alignment.ids, 0)[alignment.word_start]
    masked = np.add.reduceat(mix(first_piece[words], 0), np.cumsum(n_masked) - n_masked)
    kind = mix(masked, first_piece[targets])
    context = mix(kind, (alignment.sentence_end - alignment.word_start)[targets])
    spread = _TYPE_SPREAD * normal(kind) + _CONTEXT_SPREAD * normal(context)
    bits = np.where(n_masked > 1, _BITS_MASKED, _BITS_ALONE) * np.exp(spread / 2)
    return np.where(alignment.is_known[targets], -bits, np.nan).astype(np.float32)
