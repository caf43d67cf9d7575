"""The documents to train on, and the pipeline that tokenises them."""

from collections.abc import Iterable, Iterator

from spacy.language import Language

from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.readers.any_corpus import CorpusSource, read_documents
from kpx_spacy.corpus.readers.selection import Selection
from kpx_spacy.corpus.readers.source import ReadingOptions
from kpx_spacy.corpus.tokenising.language import load_language


def open_corpus(
    corpus: CorpusSource,
    lang: str | None,
    where: str | Iterable[str] | None,
    options: ReadingOptions,
) -> tuple[Language, Iterator[Document], list[str]]:
    """The list holds the reader's notes once the documents have all been read."""
    notes: list[str] = []
    documents = Selection.parse(where).select(read_documents(corpus, options, notes))
    return *load_language(lang, None, documents), notes
