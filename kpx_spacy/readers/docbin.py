"""spaCy's DocBin: Docs as they were saved, with metadata from their user data."""

import zlib
from collections.abc import Iterator

from spacy.tokens import Doc, DocBin

from kpx_spacy.readers.annotated import shared_vocab
from kpx_spacy.readers.records import flat_meta
from kpx_spacy.readers.source import Source, parsing
from kpx_spacy.readers.unpacking import check_deflated
from kpx_spacy.text.documents import Document


def read(source: Source) -> Iterator[Document]:
    with parsing("DocBin", ValueError, KeyError, TypeError, zlib.error):
        with source.open_seekable() as stream:
            check_deflated(data := stream.read())
        docs = DocBin(store_user_data=True).from_bytes(data)
        for number, doc in enumerate(docs.get_docs(shared_vocab()), 1):
            meta = _meta(doc)
            yield Document(source.document_id(meta.pop("id", None), number), doc, meta)


def _meta(doc: Doc) -> dict[str, str]:
    fields = {}
    for key, value in doc.user_data.items():
        is_extension = isinstance(key, tuple) and key[:1] + key[2:] == ("._.", None, None)
        name = key[1] if is_extension else key
        # Other objects are components' results, not metadata.
        if name == "meta" or (isinstance(name, str) and isinstance(value, str | int | float)):
            fields[name] = value
    return flat_meta(fields)
