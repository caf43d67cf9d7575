"""From documents to Docs that hold idioms, chunks, phraseness and keyphrases."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.records import Keyphrase
from kpx_spacy.tagger.clues import set_layout
from kpx_spacy.tagger.idioms.labels import LISTED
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


class Idiom(NamedTuple):
    span: Span
    members: list[Span]  # the runs of words between its gaps
    citation: str
    confidence: float
    is_listed: bool

    @property
    def wording(self) -> str:
        return " … ".join(" ".join(run.text.split()) for run in self.members)


type Parts = list[tuple[str, Idiom | None]]
"""Some text, cut at the members of idioms."""


def annotate_documents(documents: Iterable[Document], nlp: Language) -> Iterator[Doc]:
    """A Doc for each document, with its `id` and `meta` in `user_data`."""
    return nlp.pipe((_to_doc(document, nlp) for document in documents), batch_size=_BATCH_SIZE)


def chunks_of(doc: Doc) -> list[Chunk]:
    return [
        Chunk(span, span._.chunks_confidence, span._.phraseness)
        for span in doc.spans.get("chunks", ())
    ]


def idioms_of(doc: Doc) -> list[Idiom]:
    return [
        Idiom(span, _runs(span), span._.citation, span._.idioms_confidence, span.label_ == LISTED)
        for span in doc.spans.get("idioms", ())
        if span._.citation
    ]


def _runs(span: Span) -> list[Span]:
    members = {token.i for token in span._.members}
    words = (token.i for token in span if not token.is_space)
    runs = (list(run) for is_member, run in groupby(words, members.__contains__) if is_member)
    return [span.doc[run[0] : run[-1] + 1] for run in runs]


def keyphrases_of(doc: Doc) -> list[Keyphrase]:
    return doc._.keyphrases or []


def stretches_of(doc: Doc) -> Iterator[tuple[Parts, Chunk | None]]:
    """The whole text in order, cut at the chunks."""
    text, done = doc.text, 0
    owners = {
        place: idiom
        for idiom in idioms_of(doc)
        for run in idiom.members
        for place in range(run.start_char, run.end_char)
    }

    def parts(start: int, end: int) -> Parts:
        runs = ((list(run), idiom) for idiom, run in groupby(range(start, end), owners.get))
        return [(text[run[0] : run[-1] + 1], idiom) for run, idiom in runs]

    for chunk in chunks_of(doc):
        yield parts(done, chunk.span.start_char), None
        yield parts(chunk.span.start_char, chunk.span.end_char), chunk
        done = chunk.span.end_char
    yield parts(done, len(text)), None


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
    if document.layout:
        set_layout(doc, document.layout)
    if len(doc.text) > _LONG_TEXT_CHARACTERS:
        log.info("Annotating %s (%s tokens).", document.id, f"{len(doc):,}")
    doc.user_data |= {"generator": GENERATOR, "id": document.id, "meta": document.meta}
    return doc
