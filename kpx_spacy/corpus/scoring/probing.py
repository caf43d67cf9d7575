"""A model's probabilities for spans of a corpus, from the store where it has them.

They are stored by the exact spelling of their sentence, under a folder for the model. So they
serve any later measure, filter or corpus, and cannot go stale.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.compute.workers import TaskResults, Tasks
from kpx_spacy.corpus.counting.types import Occurrences
from kpx_spacy.corpus.scoring.tasks import ScoringTask
from kpx_spacy.corpus.tokens.hashing import mix
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.evidence import Layout, layout_probes, read_evidence
from kpx_spacy.mlm.probes import KnownProbes, first_words, shift, whole_windows
from kpx_spacy.store.checked_files import read_if_intact, write_checked
from kpx_spacy.store.layout import SCORES, ScoreFolder

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.devices import Devices
    from kpx_spacy.mlm.engine import Engine

_COLUMNS = ["sentence", "probe", "log_prob"]

Requests = Sequence[tuple[Layout, np.ndarray]]
"""Layouts, each with the starts of the spans that it is wanted for."""


class AlignedSentences:
    """The sentences of a shard that hold some positions, with their words numbered afresh."""

    def __init__(self, shard: Shard, positions: np.ndarray, engine: Engine) -> None:
        numbers = np.unique(shard.sentence[positions])
        bounds = shard.sentence_bounds
        self._positions, owners = concatenated_ranges(bounds[numbers], bounds[numbers + 1])
        self._first_word = self.words(bounds[numbers])[owners]
        self._spelling = shard.sentence_spellings[numbers][owners]
        self.alignment: Alignment = engine.aligner.align(shard.sentences(numbers))

    def words(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._positions, positions)

    def addresses(self, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each probe's sentence, as a hash, and the probe counted from that sentence's start."""
        words = first_words(probes)
        return self._spelling[words], shift(probes, -self._first_word[words])


class CorpusProber:
    def __init__(self, engine: Engine, devices: Devices, store: Path) -> None:
        self.engine, self.devices = engine, devices
        self._store = store
        name = hashlib.blake2b(json.dumps(engine.identity).encode(), digest_size=12).hexdigest()
        self._folders = self.folders(name, SCORES)
        self._latest: tuple[int, KnownProbes, set[Path]] | None = None
        self._aligned: tuple[tuple[bytes, bytes], AlignedSentences] | None = None

    def score_missing(
        self, wanted: Iterable[tuple[Shard, Requests]], label: str, total: int
    ) -> None:
        """Store what `evidence` will need for `total` spans. Workers run on from shard to shard."""

        def tasks(advance: Callable[[float], object]) -> Tasks:
            for shard, requests in wanted:
                text, missing = self._missing(shard, requests)
                n_spans = sum(len(starts) for _, starts in requests)
                if not len(missing):
                    advance(n_spans)
                for part in ScoringTask(text.alignment, missing).parts(self.devices.task_pieces):
                    note = shard.number, text.addresses(part), n_spans * len(part) / len(missing)
                    yield note, ScoringTask.cut_from(text.alignment, part)

        with (
            progress_bar(self.label(label), total, "contexts") as advance,
            closing(self._score(tasks(advance))) as results,
        ):
            for (number, (sentence, probe), n_spans), scored in results:
                name = hashlib.blake2b(mix(sentence, probe).tobytes(), digest_size=12).hexdigest()
                write_checked(
                    pa.table([sentence, probe, scored.log_probs], _COLUMNS),
                    self._folders[-1].file(number, name),
                )
                advance(n_spans)

    def evidence(self, shard: Shard, requests: Requests) -> list[np.ndarray]:
        """For each layout, a row of stored log-probabilities for each of its span starts."""
        (text, requests), known = self._align(shard, requests), self._known(shard.number)

        def log_probs(probes: np.ndarray) -> np.ndarray:
            keys = mix(*text.addresses(probes))
            if known.lacks(keys).any():
                raise KpxError("Scores vanished from the store during the run. Run it again.")
            return known[keys]

        return [read_evidence(*request, text.alignment, log_probs) for request in requests]

    def holds_split_word(self, found: Occurrences) -> np.ndarray:
        """Whether the model has more than one piece for a word of each occurrence."""
        text = AlignedSentences(found.shard, found.start, self.engine)
        starts = text.words(found.start)
        aligned = replace(found, start=starts, end=starts + found.length)
        return aligned.any(text.alignment.n_pieces > 1)

    def end_word_pieces(self, found: Occurrences) -> np.ndarray:
        """The model's number of pieces for each occurrence's first and last word."""
        text = AlignedSentences(found.shard, found.start, self.engine)
        return text.alignment.n_pieces[text.words(np.stack([found.start, found.end - 1], axis=1))]

    def folders(self, name: str, kind: str) -> list[ScoreFolder]:
        """All of them are read, and the last is written."""
        return [ScoreFolder(self._store, name, kind)]

    def label(self, label: str) -> str:
        return label

    def tag(self, tasks: Tasks) -> TaskResults:
        """Run `TaggingTask`s."""
        return self.devices.score(self.engine, tasks)

    def fill(self, tasks: Tasks) -> TaskResults:
        """Run `BlankTask`s."""
        return self.devices.score(self.engine, tasks)

    def _score(self, tasks: Tasks) -> TaskResults:
        return self.devices.score(self.engine, tasks)

    def _align(self, shard: Shard, requests: Requests) -> tuple[AlignedSentences, Requests]:
        positions = np.concatenate([starts for _, starts in requests])
        # A round asks twice: for what is missing, and then for the evidence.
        key = shard.sentence_spellings.tobytes(), positions.tobytes()
        if self._aligned is None or self._aligned[0] != key:
            self._aligned = key, AlignedSentences(shard, positions, self.engine)
        text = self._aligned[1]
        return text, [(layout, text.words(starts)) for layout, starts in requests]

    def _missing(self, shard: Shard, requests: Requests) -> tuple[AlignedSentences, np.ndarray]:
        text, requests = self._align(shard, requests)
        probes = whole_windows(np.concatenate([layout_probes(*r).ravel() for r in requests]))
        # Where repeated sentences are kept, their probes share one address.
        keys, first = np.unique(mix(*text.addresses(probes)), return_index=True)
        return text, probes[np.sort(first[self._known(shard.number).lacks(keys)])]

    def _known(self, shard_number: int) -> KnownProbes:
        if self._latest is None or self._latest[0] != shard_number:
            self._latest = shard_number, KnownProbes(keys=np.empty(0, dtype=np.uint64)), set()
        _, known, taken = self._latest
        files = sorted(
            {path for folder in self._folders for path in folder.files(shard_number)} - taken
        )
        tables = {path: table for path in files if (table := read_if_intact(path, _COLUMNS))}
        if tables:
            sentence, probe, log_prob = pa.concat_tables(tables.values()).columns
            known.add(mix(sentence.to_numpy(), probe.to_numpy()), log_prob.to_numpy())
            taken.update(tables)
        return known
