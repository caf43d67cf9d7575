"""The words and spans of a batch of Docs, and the way back from arrays to the Docs."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc, Span

from kpx_spacy.arrays import running_total
from kpx_spacy.pipeline.extensions import store_values
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.pipeline.span_groups import AnchoredGroup
from kpx_spacy.text.spans import Spans, all_spans
from kpx_spacy.text.words import Words

LABEL = "CHUNK"

SpanStarts = dict[int, np.ndarray]
"""For each length, the first words of some spans."""


class DocBatch:
    """Some Docs, each with its `words`. `text` has them all, numbered straight through."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.words = [read_words(doc) for doc in docs]
        self.doc_bounds = running_total([len(words) for words in self.words])
        self.text = Words.concatenated(self.words)

    def all_spans(self, lengths: range) -> SpanStarts:
        """Every span of these lengths within one sentence."""
        start, end = all_spans(self.text.starts_sentence, lengths)
        return {length: start[end - start == length] for length in lengths}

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
        scored, values = Spans(self.text, starts, starts + lengths)[kept], values[kept]
        for doc, own in self.by_doc(scored):
            store_values(doc, attr, *self.characters(scored[own]), values[own])

    def store_chunks(
        self,
        spans_key: str,
        attr: str,
        spans: Spans,
        scores: np.ndarray,
        labels: Sequence[str],
        kb_ids: Sequence[str] | None = None,
    ) -> None:
        """Put spans into each Doc's group, with their confidences."""
        for doc, own in self.by_doc(spans):
            rows = np.c_[*self.tokens(spans[own]), own].tolist()
            chunks = [
                Span(doc, start, end, labels[index], kb_id=kb_ids[index] if kb_ids else 0)
                for start, end, index in rows
            ]
            doc.spans[spans_key] = AnchoredGroup(doc, spans_key, chunks, scores=scores[own])
            store_values(doc, attr, *self.characters(spans[own]), scores[own])

    def by_doc(self, spans: Spans) -> Iterator[tuple[Doc, np.ndarray]]:
        """Each Doc, with the indices of its spans in text order. A Span cannot split a token."""
        splits = np.append(self.text.token[1:] < self.text.end_token[:-1], False)
        splits &= np.append(np.diff(self.text.document) == 0, False)
        order = np.argsort(spans.start, kind="stable")
        order = order[~(splits[spans.start - 1] | splits[spans.last])[order]]
        parts = np.split(order, np.searchsorted(spans.start[order], self.doc_bounds[1:-1]))
        return zip(self.docs, parts, strict=True)

    def tokens(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """Where each span starts and ends among its Doc's tokens."""
        return self.text.token[spans.start], self.text.end_token[spans.last]

    def characters(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        return self.text.start_char[spans.start], self.text.end_char[spans.last]
