"""Probing a batch of Docs together, and never the same window of a Doc twice."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from kpx_spacy.arrays import running_total
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.mlm.engine import Engine, ModelIdentity
from kpx_spacy.mlm.evidence import Evidence, Phraseness, layout_probes, read_evidence
from kpx_spacy.mlm.keyness_evidence import Keyness
from kpx_spacy.mlm.probes import KnownProbes, first_words, shift, whole_windows
from kpx_spacy.pipeline.extensions import store_values
from kpx_spacy.pipeline.sentences import Words, read_words

# Beside the Doc rather than in it: these are working values, and should not be serialised.
_known: WeakKeyDictionary[Doc, dict[tuple[ModelIdentity, bytes], KnownProbes]] = WeakKeyDictionary()


class DocWords:
    """The words of some Docs, numbered straight through."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.words = [read_words(doc) for doc in docs]
        self.doc_bounds = running_total([len(words) for words in self.words])
        self.sentence = np.cumsum(np.concatenate([w.starts_sentence for w in self.words]))

    def span_starts(self, length: int) -> np.ndarray:
        """The first word of every span of `length` words within one sentence."""
        last = self.sentence[length - 1 :]
        return np.flatnonzero(self.sentence[: len(last)] == last)

    def store_scores(self, attr: str, scores: dict[int, np.ndarray]) -> None:
        """Put scores on the Docs: for each length, one for each of `span_starts`. NaN is none."""
        starts = np.concatenate([self.span_starts(length) for length in scores])
        lengths = np.repeat(list(scores), [len(values) for values in scores.values()])
        values = np.concatenate(list(scores.values()))
        kept = np.isfinite(values)
        for doc, words, first, last, own in self.by_doc(starts[kept], lengths[kept], values[kept]):
            store_values(doc, attr, words.start_char[first], words.end_char[last], own)

    def by_doc(
        self, starts: np.ndarray, lengths: np.ndarray, values: np.ndarray
    ) -> Iterator[tuple[Doc, Words, np.ndarray, np.ndarray, np.ndarray]]:
        """Each Doc with its spans in text order: their first and last words in it, and values."""
        order = np.argsort(starts, kind="stable")
        parts = np.split(order, np.searchsorted(starts[order], self.doc_bounds[1:-1]))
        for doc, words, offset, part in zip(
            self.docs, self.words, self.doc_bounds[:-1], parts, strict=True
        ):
            first = starts[part] - offset
            yield doc, words, first, first + lengths[part] - 1, values[part]


class DocProber:
    """One model's probabilities for the words of some Docs.

    With `reads_whole_windows`, a pass yields all of its masked words, asked for or not. That
    costs a little, and spares a later component the same pass.
    """

    def __init__(self, batch: DocWords, engine: Engine, *, reads_whole_windows: bool) -> None:
        self._batch, self._engine = batch, engine
        self._reads_whole_windows = reads_whole_windows
        self.alignment = engine.aligner.align(
            [
                Sentence(words.text[part].tolist(), words.space_after[part].tolist())
                for words in batch.words
                for part in words.sentence_slices()
            ]
        )
        self._per_doc = [
            _known.setdefault(doc, {}).setdefault((engine.identity, _digest(words)), KnownProbes())
            for doc, words in zip(batch.docs, batch.words, strict=True)
        ]
        shifted = map(shift, (known.keys for known in self._per_doc), batch.doc_bounds)
        self._known = KnownProbes(
            np.concatenate(list(shifted)), np.concatenate([k.log_probs for k in self._per_doc])
        )

    def span_evidence(self, measure: Phraseness | Keyness, lengths: range) -> dict[int, Evidence]:
        """For each length, the evidence of every span. Scored in one go, so batches are full."""
        span_starts = self._batch.span_starts
        sizes = {size for length in lengths for _, size in measure.stretches(length)}
        probes = [layout_probes(measure.layout(size), span_starts(size)).ravel() for size in sizes]
        self._learn(np.concatenate(probes))

        def evidence(starts: np.ndarray, offset: int, size: int) -> np.ndarray:
            layout = measure.layout(size)
            return read_evidence(layout, starts + offset, self.alignment, self.log_probs)

        return {length: partial(evidence, span_starts(length)) for length in lengths}

    def pieces(self) -> list[list[str]]:
        """Each word's pieces, as the model's vocabulary spells them."""
        spelled = self._engine.aligner.pieces(self.alignment.ids)
        bounds = zip(self.alignment.word_start, self.alignment.word_end, strict=True)
        return [spelled[start:end] for start, end in bounds]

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
