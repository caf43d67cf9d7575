"""Texts with lists of key phrases, as Docs in which every occurrence is marked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from kpx_spacy.errors import KpxError
from kpx_spacy.readers import CorpusReader
from kpx_spacy.readers.records import find_field
from kpx_spacy.tagger.clues import set_layout
from kpx_spacy.tagger.scoring import word_keys
from kpx_spacy.text.documents import Document

LABEL = "KEYPHRASE"
_FIELDS = ("keyphrases", "keywords", "keys", "phrases", "terms")


def mark_keyphrases(
    documents: Iterable[Document], nlp: Language, spans_key: str, left_out: Counter[str]
) -> Iterator[Doc]:
    """A phrase is found whatever its case and inflection, and also inside another one."""
    records = [(d, d.meta.get(find_field(d.meta, _FIELDS) or "", "")) for d in documents]
    if not any(listed for _, listed in records):
        raise KpxError(f"Found no key phrases. Put them in a field named {' or '.join(_FIELDS)}.")
    # The readers join a list with "|". Commas part phrases only where nothing else does.
    separator = "[|;\n]" if any(re.search("[|;\n]", listed) for _, listed in records) else ","
    for document, listed in records:
        if not listed:
            left_out["texts without key phrases"] += 1
            continue
        doc = nlp.tokenizer(str(document.content))
        wanted = {word_keys(nlp.tokenizer(phrase)) for phrase in re.split(separator, listed)} - {()}
        words, keys = [token.i for token in doc if not token.is_space], word_keys(doc)
        found = [
            (start, length)
            for length in set(map(len, wanted))
            for start in range(len(keys) - length + 1)
            if keys[start : start + length] in wanted
        ]
        present = {keys[start : start + length] for start, length in found}
        left_out["key phrases that are not in their text"] += len(wanted - present)
        doc.spans[spans_key] = [
            Span(doc, words[start], words[start + length - 1] + 1, LABEL)
            for start, length in sorted(found)
        ]
        yield set_layout(doc, document.layout) if document.layout else doc


def named_files(
    records: Iterable[Document], folder: Path, encoding: str | None
) -> Iterator[Document]:
    """For each record the file that its text names, with the record's fields."""
    for record in records:
        name = str(record.content).strip()
        if not (path := folder / name).is_file():
            raise KpxError(f"Record {record.id} names {name!r}, which is no file in {folder}.")
        document, *others = islice(CorpusReader(path, encoding=encoding, verbatim=True), 2)
        if others:
            raise KpxError(f"{path} holds several texts, but has one list of key phrases.")
        yield replace(document, meta=record.meta)
