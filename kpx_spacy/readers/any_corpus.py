"""A corpus as the Python calls take it: a path, or texts, Docs or Documents."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

import pandas as pd
from spacy.tokens import Doc

from kpx_spacy.compute.budget import Budget
from kpx_spacy.compute.workers import on_cores_within
from kpx_spacy.errors import KpxError
from kpx_spacy.readers.cleaning import cleaned
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.reader import CorpusReader
from kpx_spacy.readers.records import as_text, flat_meta
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.text.documents import Document

CorpusSource = str | os.PathLike[str] | Iterable[str | Doc | Document]


def opened(
    source: CorpusSource, options: ReadingOptions, memory: int = Budget.memory
) -> CorpusSource:
    """A reader for a path. Any other source stays as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    if source == "":  # As a path, that would be the working folder.
        raise KpxError("The path is empty. Name a file or a folder.")
    return CorpusReader(source, **asdict(options), spread=on_cores_within(memory))


def read_documents(
    source: CorpusSource, options: ReadingOptions, notes: list[str]
) -> Iterator[Document]:
    """Once the corpus is read to its end, `notes` gains the account of what was left out."""
    if isinstance(source := opened(source, options), CorpusReader):
        yield from source
        notes += source.log.lines()
        return
    # A table or a dict would yield its column names or keys as if they were the texts.
    if isinstance(source, pd.DataFrame | Mapping) or not isinstance(source, Iterable):
        raise KpxError(
            f"A {type(source).__name__} is no corpus. Give a path, or texts one after another, "
            'such as a list or a table\'s column: table["text"].'
        )
    log = ReadingLog()
    for document in numbered([source] if isinstance(source, Doc) else source):
        yield from cleaned(_as_if_read(document), log.left_out)
    notes += log.lines()


def is_collection(source: object) -> bool:
    """Whether it holds its texts in memory, and can be read twice."""
    return isinstance(source, list | tuple | pd.Series)


def numbered(items: Iterable[str | Doc | Document]) -> Iterator[Document]:
    """An item without an id gets its place as one."""
    for number, item in enumerate(items, start=1):
        yield item if isinstance(item, Document) else Document(str(number), item)


def _as_if_read(document: Document) -> Document:
    """With its id and fields as strings, and no character that a file's reader would replace."""
    content = document.content
    if isinstance(content, str):
        content = as_text(content)
    elif pd.api.types.is_scalar(content) and pd.isna(content):  # a table's empty cell
        content = ""
    elif not isinstance(content, Doc):
        raise KpxError(f"Item {document.id} is a {type(content).__name__}, not a text or a Doc.")
    return Document(as_text(document.id), content, flat_meta(document.meta))
