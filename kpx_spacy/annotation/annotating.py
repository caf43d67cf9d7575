"""From documents to Docs that hold chunks, phraseness and keyphrases."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.records import Keyphrase
from kpx_spacy.text.documents import Document

log = logging.getLogger(__name__)

GENERATOR = "kpx annotate"
"""Every output names this, so that a later run can tell its own files from the user's."""

_BATCH_SIZE = 32
_LONG_TEXT_CHARACTERS = 10_000


class Chunk(NamedTuple):
    span: Span
    confidence: float
    phraseness: float | None


def annotate_documents(documents: Iterable[Document], nlp: Language) -> Iterator[Doc]:
    """A Doc for each document, with its `id` and `meta` in `user_data`."""
    return nlp.pipe((_to_doc(document, nlp) for document in documents), batch_size=_BATCH_SIZE)


def chunks_of(doc: Doc) -> list[Chunk]:
    return [
        Chunk(span, span._.chunks_confidence, span._.phraseness) for span in doc.spans["chunks"]
    ]


def keyphrases_of(doc: Doc) -> list[Keyphrase]:
    return doc._.keyphrases or []


def stretches_of(doc: Doc) -> Iterator[tuple[str, Chunk | None]]:
    """The whole text in order, cut at the chunks."""
    text, done = doc.text, 0
    for chunk in chunks_of(doc):
        yield text[done : chunk.span.start_char], None
        yield chunk.span.text, chunk
        done = chunk.span.end_char
    yield text[done:], None


def _to_doc(document: Document, nlp: Language) -> Doc:
    content = document.content
    if not isinstance(content, str):
        doc = Doc(nlp.vocab).from_bytes(content.to_bytes())
    elif len(content) > nlp.max_length:
        raise KpxError(
            f"{document.id} has {len(content):,} characters, more than a trained pipeline takes "
            f"at once ({nlp.max_length:,}). Split it, or leave out --pipeline."
        )
    else:
        doc = nlp.make_doc(content)
    if len(doc.text) > _LONG_TEXT_CHARACTERS:
        log.info("Annotating %s (%s tokens).", document.id, f"{len(doc):,}")
    doc.user_data |= {"generator": GENERATOR, "id": document.id, "meta": document.meta}
    return doc
