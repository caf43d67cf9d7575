"""Plain text: a file is a document."""

import io
from collections.abc import Iterator
from itertools import islice, pairwise

from kpx_spacy.readers import tables
from kpx_spacy.readers.records import names_text
from kpx_spacy.readers.source import Source, first_surrogate
from kpx_spacy.text.documents import Document


def read(source: Source) -> Iterator[Document]:
    if _is_table(source):
        yield from tables.read(source)
    else:
        yield Document(source.name, _text(source))


def _text(source: Source) -> str:
    """Lines stand alone in plain text, so invalid bytes cost only their line."""
    text = source.read_text(checked=False)
    if not first_surrogate(text):
        return text
    lines = enumerate(io.StringIO(text, newline=""), 1)
    return "".join(line if source.is_decoded(line, number) else "\n\n" for number, line in lines)


def _is_table(source: Source) -> bool:
    """Excel gives the suffix .txt to the tab-separated files that it saves."""
    top = [line.strip().split("\t") for line in islice(source.lines(), 6) if line.strip()]
    return any(
        len(header) == len(below) > 1
        and any(names_text(cell[:100], source.options.text_column) for cell in header)
        for header, below in pairwise(top)
    )
