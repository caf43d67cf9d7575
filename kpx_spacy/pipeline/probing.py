"""Probing a batch of Docs together, and never the same window of a Doc twice."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from kpx_spacy.arrays import running_total
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.mlm.engine import Engine, ModelIdentity
from kpx_spacy.mlm.evidence import Evidence, Phraseness, layout_probes, read_evidence
from kpx_spacy.mlm.keyness_evidence import Keyness
from kpx_spacy.mlm.probes import KnownProbes, first_words, shift, whole_windows
from kpx_spacy.pipeline.extensions import store_values
from kpx_spacy.pipeline.sentences import Words, read_words

SpanStarts = dict[int, np.ndarray]
"""For each length, the first words of some spans."""

# Beside the Doc rather than in it: these are working values, and should not be serialised.
_known: WeakKeyDictionary[Doc, dict[tuple[ModelIdentity, bytes], KnownProbes]] = WeakKeyDictionary()


class DocWords:
    """The words of some Docs, numbered straight through."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.words = [read_words(doc) for doc in docs]
        self.doc_bounds = running_total([len(words) for words in self.words])
        self.n_words = int(self.doc_bounds[-1])
        self.sentence = np.cumsum(np.concatenate([w.starts_sentence for w in self.words]))

    def all_spans(self, lengths: range) -> SpanStarts:
        """Every span of these lengths within one sentence."""
        sentence = self.sentence
        return {
            length: np.flatnonzero(
                sentence[: len(sentence[length - 1 :])] == sentence[length - 1 :]
            )
            for length in lengths
        }

    def spans_in_group(self, spans_key: str, lengths: range) -> SpanStarts:
        """Those of `all_spans` that are in `doc.spans[spans_key]`."""
        parts = []
        for doc, words, offset in zip(self.docs, self.words, self.doc_bounds, strict=False):
            bounds = np.array([(span.start, span.end) for span in doc.spans.get(spans_key, ())])
            parts.append(np.searchsorted(words.token, bounds.reshape(-1, 2)) + offset)
        start, end = np.concatenate(parts).T
        return {
            length: np.intersect1d(starts, start[end - start == length])
            for length, starts in self.all_spans(lengths).items()
        }

    def store_scores(self, attr: str, spans: SpanStarts, scores: dict[int, np.ndarray]) -> None:
        """Put the spans' scores on the Docs. NaN is none."""
        starts = np.concatenate([spans[length] for length in scores])
        lengths = np.repeat(list(scores), [len(values) for values in scores.values()])
        values = np.concatenate(list(scores.values()))
        kept = np.isfinite(values)
        for doc, words, first, last, own in self.by_doc(starts[kept], lengths[kept], values[kept]):
            store_values(doc, attr, words.start_char[first], words.end_char[last], own)

    def store_chunks(
        self,
        spans_key: str,
        attr: str,
        starts: np.ndarray,
        lengths: np.ndarray,
        scores: np.ndarray,
        labels: Sequence[str],
    ) -> None:
        """Put spans into each Doc's group, with their confidences."""
        for doc, words, first, last, own in self.by_doc(starts, lengths, np.arange(len(scores))):
            rows = np.c_[words.token[first], words.token[last] + 1, own].tolist()
            doc.spans[spans_key] = SpanGroup(
                doc,
                name=spans_key,
                attrs={"scores": scores[own]},
                spans=[Span(doc, start, end, labels[index]) for start, end, index in rows],
            )
            store_values(doc, attr, words.start_char[first], words.end_char[last], scores[own])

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

    def span_evidence(
        self, measure: Phraseness | Keyness, starts: SpanStarts
    ) -> dict[int, Evidence]:
        """For each length, the evidence of its spans. Scored in one go, so batches are full."""
        needed: dict[int, np.ndarray] = {}
        for length, own in starts.items():
            for offset, size in measure.stretches(length):
                needed.setdefault(size, np.zeros(self._batch.n_words, bool))[own + offset] = True
        probes = [layout_probes(measure.layout(n), np.flatnonzero(needed[n])) for n in needed]
        self._learn(np.concatenate(probes, axis=None))

        def evidence(own: np.ndarray, offset: int, size: int) -> np.ndarray:
            return read_evidence(measure.layout(size), own + offset, self.alignment, self.log_probs)

        return {length: partial(evidence, own) for length, own in starts.items()}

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
