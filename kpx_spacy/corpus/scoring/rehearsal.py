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
from kpx_spacy.corpus.scoring.tagging_tasks import Tagged, TaggingTask
from kpx_spacy.corpus.scoring.tasks import Scored, ScoringTask
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.mlm.blanks import Answer
from kpx_spacy.mlm.probes import masked_words, target_words
from kpx_spacy.store.layout import ScoreFolder
from kpx_spacy.text.spans import Spans, all_spans
from kpx_spacy.wording import counted, duration

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.devices import Devices
    from kpx_spacy.mlm.engine import Engine

# The model is timed on slices of a few of the tasks, for about this long.
_TIMING_SECONDS, _SLICES, _SLICES_PER_TASK = 10, 12, 8
_LEAST_TIMED = 3
_TIMED_WORDS = 2_000
# A head finds something, if only with little confidence, at one word in so many.
_WORDS_PER_FIND = 60
# Bits of surprise, alone and beside other masks, and how they vary between types and contexts.
_BITS_ALONE, _BITS_MASKED, _TYPE_SPREAD, _CONTEXT_SPREAD = 2.0, 7.0, 2.2, 1.0


@dataclass(frozen=True)
class ModelWork:
    """What the store lacks for one model. A window is one pass over its sentence's pieces."""

    model: str
    device: str
    precision: str
    windows: int
    pieces: int
    seconds: float
    tagged_tokens: int = 0  # that the idiom head must read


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
            + (f"{counted(work.tagged_tokens, 'token')} to tag, " if work.tagged_tokens else "")
            + duration(work.seconds)
            for work in self.models
        ]
        lines.append(f"Counting, ranking and the report: {duration(self.other_seconds)}")
        return "\n".join([*lines, f"Estimated time: {duration(self.seconds)}"])


class RehearsingProber(CorpusProber):
    """Its probabilities go into `scratch`, and never into the store."""

    def __init__(self, engine: Engine, devices: Devices, store: Path, *, scratch: Path) -> None:
        self._scratch = scratch
        super().__init__(engine, devices, store)
        self._n_windows = self._n_pieces = self._n_tagged = 0
        self._tagging: TaggingTask | None = None
        self._random = random.Random(0)
        self._sample: list[tuple[float, ScoringTask]] = []

    def measure(self, name: str) -> ModelWork:
        engine, seconds = self.engine, self._time() if self._n_pieces else 0.0
        work = self._n_windows, self._n_pieces, seconds + self._time_tagging(), self._n_tagged
        return ModelWork(name, self.devices.name, engine.identity.precision, *work)

    def folders(self, name: str, kind: str) -> list[ScoreFolder]:
        return [*super().folders(name, kind), ScoreFolder(self._scratch, name, kind)]

    def label(self, label: str) -> str:
        return label.replace("Scoring", "Planning").replace("Tagging", "Planning")

    def tag(self, tasks: Tasks) -> TaskResults:
        for note, task in tasks:
            if self._tagging is None:
                ((_, tried),) = super().tag([(note, task.opening(1))])
                if tried.refusal:
                    yield note, tried
                    return
                self._tagging = task.opening(_TIMED_WORDS)
            self._n_tagged += len(task.text)
            yield note, _made_up_tags(task)

    def fill(self, tasks: Tasks) -> TaskResults:
        for note, task in tasks:
            list(self._score([(note, task.as_scoring())]))
            yield note, [Answer()] * len(task.blanks)

    def _time_tagging(self) -> float:
        if self._tagging is None:
            return 0.0
        size, n_words = self.devices.size, len(self._tagging.text)
        # The first round warms up.
        timed = [done.seconds for _, done in super().tag([(0, self._tagging)] * 2 * size)]
        n_busy = min(size, -(-self._n_tagged // self.devices.task_pieces))
        return float(np.mean(timed[size:]) / n_words * self._n_tagged / n_busy)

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


def _made_up_tags(task: TaggingTask) -> Tagged:
    """Finds of three words, here and there."""
    text, rng = task.text, np.random.default_rng(0)
    start, end = all_spans(text.starts_sentence, range(3, 4))
    finds = Spans(text, start, end)[rng.random(len(start)) < 1 / _WORDS_PER_FIND]
    finds = finds[finds.all(text.where_form(str.isalpha))]
    citations = np.array(list(map(text.stretch, finds.start, finds.end, strict=True)), dtype=object)
    return Tagged.of(rng.random(len(text)), finds.start, np.full(len(finds), 0b111), citations)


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
