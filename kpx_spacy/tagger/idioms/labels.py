"""How a Doc holds idioms. It has to be light, since spaCy imports it for every pipeline."""

from spacy.tokens import Span

IDIOM, LISTED = "IDIOM", "LISTED_IDIOM"


def roles_key(spans_key: str) -> str:
    """In training data, this group has the members that change in the citation form."""
    return f"{spans_key}_roles"


def citation(span: Span) -> str | None:
    """A span's `kb_id` holds it, because spaCy keeps that in every format."""
    return span.kb_id_ if span.label_ in (IDIOM, LISTED) and span.kb_id else None
