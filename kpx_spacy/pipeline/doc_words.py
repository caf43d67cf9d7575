"""The words and spans of a batch of Docs, and the way back from arrays to the Docs."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from kpx_spacy.arrays import running_total
from kpx_spacy.pipeline.extensions import store_values
from kpx_spacy.pipeline.sentences import Words, read_words

LABEL = "CHUNK"

SpanStarts = dict[int, np.ndarray]
"""For each length, the first words of some spans."""


class DocWords:
    """The words of some Docs, numbered straight through."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.words = [read_words(doc) for doc in docs]
        self.doc_bounds = running_total([len(words) for words in self.words])
        self.n_words = int(self.doc_bounds[-1])
        self.text, self.space_after, self.starts_sentence = (
            np.concatenate([getattr(words, name) for words in self.words])
            for name in ("text", "space_after", "starts_sentence")
        )

    def all_spans(self, lengths: range) -> SpanStarts:
        """Every span of these lengths within one sentence."""
        sentence = np.cumsum(self.starts_sentence)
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
