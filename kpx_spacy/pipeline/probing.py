"""Probing a batch of Docs together, and never the same window of a Doc twice."""

import hashlib
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from kpx_spacy.mlm.engine import Engine, ModelIdentity
from kpx_spacy.mlm.evidence import Evidence, Phraseness, layout_probes, read_evidence
from kpx_spacy.mlm.keyness_evidence import Keyness
from kpx_spacy.mlm.probes import KnownProbes, first_words, shift, whole_windows
from kpx_spacy.pipeline.batch import DocBatch, SpanStarts
from kpx_spacy.text.words import Words

# Beside the Doc rather than in it: these are working values, and should not be serialised.
_known: WeakKeyDictionary[Doc, dict[tuple[ModelIdentity, bytes], KnownProbes]] = WeakKeyDictionary()


class DocProber:
    """One model's probabilities for the words of some Docs.

    With `reads_whole_windows`, a pass yields all of its masked words, asked for or not. That
    costs a little, and spares a later component the same pass.
    """

    def __init__(self, batch: DocBatch, engine: Engine, *, reads_whole_windows: bool) -> None:
        self._batch, self._engine = batch, engine
        self._reads_whole_windows = reads_whole_windows
        self.alignment = engine.aligner.align(batch.text.sentences())
        self._per_doc = [
            _known.setdefault(doc, {}).setdefault((engine.identity, _digest(words)), KnownProbes())
            for doc, words in zip(batch.docs, batch.words, strict=True)
        ]
        shifted = map(
            shift, (known.keys for known in self._per_doc), batch.doc_bounds[:-1], strict=True
        )
        self._known = KnownProbes(
            np.concatenate(list(shifted)), np.concatenate([k.log_probs for k in self._per_doc])
        )

    def span_evidence(
        self, measure: Phraseness | Keyness, starts: SpanStarts
    ) -> dict[int, Evidence]:
        """For each length, the evidence of its spans. Scored in one go, so batches are full."""
        needed: dict[int, np.ndarray] = {}
        for length, own in starts.items():
            for offset, size in measure.stretches(length):
                needed.setdefault(size, np.zeros(len(self._batch.text), bool))[own + offset] = True
        probes = [layout_probes(measure.layout(n), np.flatnonzero(needed[n])) for n in needed]
        self._learn(np.concatenate(probes, axis=None))

        def evidence(own: np.ndarray, offset: int, size: int) -> np.ndarray:
            return read_evidence(measure.layout(size), own + offset, self.alignment, self.log_probs)

        return {length: partial(evidence, own) for length, own in starts.items()}

    def pieces(self, starts: np.ndarray, ends: np.ndarray) -> list[list[str]]:
        """The pieces of some runs of words, as the model's vocabulary spells them."""
        alignment = self.alignment
        first, last = alignment.word_start[starts].tolist(), alignment.word_end[ends - 1].tolist()
        return [self._pieces[start:end] for start, end in zip(first, last, strict=True)]

    @cached_property
    def _pieces(self) -> list[str]:
        return self._engine.aligner.pieces(self.alignment.ids)

    def log_probs(self, probes: np.ndarray) -> np.ndarray:
        self._learn(probes)
        return self._known[probes]

    def _learn(self, probes: np.ndarray) -> None:
        missing = np.unique(probes[self._known.lacks(probes)])
        if not len(missing):
            return
        if self._reads_whole_windows:
            missing = whole_windows(missing)
        log_probs = self._engine.log_probs(self.alignment, missing)
        self._known.add(missing, log_probs)
        offsets = self._batch.doc_bounds
        cuts = np.searchsorted(first_words(missing), offsets)
        for index, known in enumerate(self._per_doc):
            part = slice(cuts[index], cuts[index + 1])
            known.add(shift(missing[part], -offsets[index]), log_probs[part])


def _digest(words: Words) -> bytes:
    """Probes count words, so they hold only while the tokens and sentences stay as they are."""
    return hashlib.blake2b(words.end_char.tobytes() + words.starts_sentence.tobytes()).digest()
