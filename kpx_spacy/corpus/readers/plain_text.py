"""Plain text: a file is a document."""

from collections.abc import Iterator

from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.readers.source import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(source.name, source.read_text())
