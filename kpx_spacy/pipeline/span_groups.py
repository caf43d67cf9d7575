"""Span groups that stay on their characters when a Doc is retokenised. spaCy's own go stale."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

GAPS_SUFFIX = "_gaps"
"""After a group's key, it names the group of the gaps in its spans."""
# How spaCy stores a span: id, kb_id, label, then its bounds in tokens and in characters.
_STORED_SPAN = struct.Struct(">QQQllll")


class AnchoredGroup(SpanGroup):
    """Realigns itself when it is read."""

    def __init__(self, doc: Doc, name: str, spans: Sequence[Span], **attrs: Any) -> None:
        super().__init__(doc, name=name, attrs=attrs, spans=spans)
        self._n_tokens = len(doc)

    def __iter__(self) -> Iterator[Span]:
        self._realign()
        return super().__iter__()

    def __getitem__(self, index: int) -> Span:
        # Realigning each time would make a loop over the spans quadratic.
        if len(self.doc) != self._n_tokens:
            self._realign()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._realign()
        return super().to_bytes()

    def _realign(self) -> None:
        realign(self)
        self._n_tokens = len(self.doc)


def realign(group: SpanGroup) -> None:
    """Put each span on the tokens that now hold its characters."""
    if not len(group):
        return
    # A stale span cannot be read, but its stored form has its characters.
    attrs, group.attrs = group.attrs, {}
    stored, group.attrs = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"], attrs
    doc = group.doc
    for index, fields in enumerate(map(_STORED_SPAN.unpack, stored)):
        span_id, kb_id, label, _, _, start_char, end_char = fields
        span = doc.char_span(start_char, end_char, label, kb_id, None, "expand", span_id)
        group[index] = doc[0:0] if span is None else span  # type: ignore[index]


def merge_group(doc: Doc, *, spans_key: str) -> Doc:
    """Make each span of a group one token, unless it has a gap. Where they overlap, the longest."""
    if spans_key not in doc.spans:
        return doc
    _realign_all(doc)
    gaps = {gap.start for gap in doc.spans.get(spans_key + GAPS_SUFFIX, ())}
    whole = (
        span
        for span in doc.spans[spans_key]
        if len(span) > 1 and gaps.isdisjoint(range(span.start + 1, span.end))
    )
    with doc.retokenize() as retokenizer:
        for span in filter_spans(whole):
            retokenizer.merge(span)
    _realign_all(doc)
    return doc


def _realign_all(doc: Doc) -> None:
    for group in doc.spans.values():
        realign(group)
