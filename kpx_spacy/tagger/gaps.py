"""Expressions with gaps in a Doc. A second span group holds the gaps, so every format keeps them.

A gap has its expression's label and `kb_id`.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.tokens import Doc, Span, Token

from kpx_spacy.pipeline.span_groups import GAPS_SUFFIX, AnchoredGroup


def set_gaps(doc: Doc, spans_key: str, members: Iterable[Sequence[int]]) -> None:
    """`members` has, for each span of the group, the indices of its tokens in order."""
    gaps = [
        Span(doc, before + 1, after, span.label, kb_id=span.kb_id)
        for span, tokens in zip(doc.spans[spans_key], members, strict=True)
        for before, after in pairwise(tokens)
        if not all(token.is_space for token in doc[before + 1 : after])
    ]
    key = spans_key + GAPS_SUFFIX
    doc.spans[key] = AnchoredGroup(doc, key, sorted(gaps, key=_start))


def gaps_in(span: Span) -> list[Span]:
    found = []
    for key, gaps in span.doc.spans.items():
        if not key.endswith(GAPS_SUFFIX):
            continue
        first, end = (bisect_right(gaps, edge, key=_start) for edge in (span.start, span.end - 1))
        found += [
            gap
            for gap in map(gaps.__getitem__, range(first, end))
            if gap.end < span.end and (gap.label, gap.kb_id) == (span.label, span.kb_id)
        ]
    return found


def member_tokens(span: Span) -> list[Token]:
    """Its tokens without those in a gap, and without whitespace."""
    skipped = {place for gap in gaps_in(span) for place in range(gap.start, gap.end)}
    return [token for token in span if token.i not in skipped and not token.is_space]


def _start(span: Span) -> int:
    return span.start
