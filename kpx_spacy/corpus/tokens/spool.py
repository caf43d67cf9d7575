"""A stream of documents that is needed twice, kept on disk in between."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab

from kpx_spacy.corpus.tokens.token_tables import annotations_of
from kpx_spacy.text.documents import Document


class Spool:
    def __init__(self, path: Path) -> None:
        self._path = path

    def record(self, documents: Iterable[Document]) -> Iterator[Document]:
        with self._path.open("wb") as file:
            for document in documents:
                content = document.content
                saved = content if isinstance(content, str) else annotations_of(content)
                file.write(srsly.msgpack_dumps([document.id, saved, document.meta]))
                yield document

    def replay(self, vocab: Vocab) -> Iterator[Document]:
        with self._path.open("rb") as file:
            for name, saved, meta in srsly.msgpack.Unpacker(file, raw=False, max_buffer_size=0):
                content = saved if isinstance(saved, str) else Doc(vocab).from_bytes(saved)
                yield Document(name, content, meta)
