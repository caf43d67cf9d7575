"""A model's probabilities for spans of a corpus, from the store where it has them.

They are stored by the exact spelling of their sentence, under a folder for the model. So they
serve any later measure, filter or corpus, and cannot go stale.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kpx_spacy.arrays import any_between, concatenated_ranges
from kpx_spacy.corpus.hashing import mix
from kpx_spacy.corpus.shard import Shard
from kpx_spacy.corpus.types import Occurrences
from kpx_spacy.files import written_whole
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.evidence import Layout, layout_probes, read_evidence
from kpx_spacy.mlm.probes import KnownProbes, first_words, shift, whole_windows

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine


class AlignedSentences:
    """The sentences of a shard that hold some positions, with their words numbered afresh."""

    def __init__(self, shard: Shard, positions: np.ndarray, engine: "Engine") -> None:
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
    def __init__(self, engine: "Engine", store: Path) -> None:
        self.engine = engine
        name = hashlib.blake2b(json.dumps(engine.identity).encode(), digest_size=12).hexdigest()
        self._folder = store / "scores" / name
        self._latest: tuple[int, KnownProbes] | None = None

    def evidence(
        self,
        shard: Shard,
        requests: Sequence[tuple[Layout, np.ndarray]],
        advance: Callable[[float], object],
    ) -> list[np.ndarray]:
        """For each layout, a row of log-probabilities for each of its span starts.

        `advance` is told each further share of the work that is done.
        """
        text = AlignedSentences(shard, np.concatenate([s for _, s in requests]), self.engine)
        requests = [(layout, text.words(starts)) for layout, starts in requests]
        probes = whole_windows(np.concatenate([layout_probes(*r).ravel() for r in requests]))
        known = self._known(shard.number)
        # Where repeated sentences are kept, their probes share one address.
        keys, first = np.unique(mix(*text.addresses(probes)), return_index=True)
        missing = probes[np.sort(first[known.lacks(keys)])]
        # A part takes some seconds on any device, which is all that a killed run loses.
        n_parts = -(-len(missing) // self.engine.token_budget)
        parts = []
        for part in np.array_split(missing, n_parts) if n_parts else []:
            parts.append(self._score(text, part, shard.number))
            advance(1 / n_parts)
        if parts:
            known.add(*_keys_and_values(pa.concat_tables(parts)))
        else:
            advance(1)
        return [
            read_evidence(*request, text.alignment, lambda p: known[mix(*text.addresses(p))])
            for request in requests
        ]

    def holds_split_word(self, found: Occurrences) -> np.ndarray:
        """Whether the model has more than one piece for a word of each occurrence."""
        text = AlignedSentences(found.shard, found.start, self.engine)
        starts = text.words(found.start)
        return any_between(text.alignment.n_pieces > 1, starts, starts + found.end - found.start)

    def end_word_pieces(self, found: Occurrences) -> np.ndarray:
        """The model's number of pieces for each occurrence's first and last word."""
        text = AlignedSentences(found.shard, found.start, self.engine)
        return text.alignment.n_pieces[text.words(np.stack([found.start, found.end - 1], axis=1))]

    def _score(self, text: AlignedSentences, probes: np.ndarray, shard_number: int) -> pa.Table:
        sentence, probe = text.addresses(probes)
        log_prob = self.engine.log_probs(text.alignment, probes)
        part = pa.table({"sentence": sentence, "probe": probe, "log_prob": log_prob})
        name = hashlib.blake2b(mix(sentence, probe).tobytes(), digest_size=12).hexdigest()
        with written_whole(self._folder / f"{shard_number:05}" / f"{name}.parquet") as draft:
            pq.write_table(part, draft)
        return part

    def _known(self, shard_number: int) -> KnownProbes:
        if self._latest is None or self._latest[0] != shard_number:
            known = KnownProbes(keys=np.empty(0, dtype=np.uint64))
            if files := sorted((self._folder / f"{shard_number:05}").glob("*.parquet")):
                known.add(*_keys_and_values(pa.concat_tables(map(pq.read_table, files))))
            self._latest = shard_number, known
        return self._latest[1]


def _keys_and_values(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    return mix(table["sentence"].to_numpy(), table["probe"].to_numpy()), table[
        "log_prob"
    ].to_numpy()
