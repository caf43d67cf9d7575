"""From documents to token shards: Parquet files named by a hash of what went into them.

A shard whose file exists is not tokenised again, and a changed text or pipeline has another name.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kpx_spacy.corpus.documents import Document
from kpx_spacy.files import written_whole
from kpx_spacy.pipeline.sentences import read_words

SHARD_CHARACTERS = 5_000_000
# Trained pipelines need about 1 GB for each 100,000 characters of one Doc.
_BLOCK_CHARACTERS = 50_000
_CHARACTERS_PER_TOKEN = 5
_ANNOTATIONS = {"lemma": "LEMMA", "pos": "POS", "entity": "ENT_TYPE"}
_LINE_BREAK = r"(?:\r\n|(?!\r\n)[\n\r\v\f\x1c-\x1e\x85\u2028\u2029])"
_BLANK_LINE = re.compile(rf"{_LINE_BREAK}\s*?{_LINE_BREAK}")
_CUTS = [re.compile(rf".*{end}", re.DOTALL) for end in (r"\n\n", r"[.!?] |.*[。！？]", " ", "")]


class ShardFile(NamedTuple):
    """A shard's name, and the corpus-wide number of the document that it begins with."""

    name: str
    first_document: int

    def tokens(self, store: Path) -> Path:
        return store / "tokens" / f"{self.name}.parquet"

    def documents(self, store: Path) -> Path:
        return store / "documents" / f"{self.name}.parquet"


class _Block(NamedTuple):
    number: int
    document: Document
    content: str | Doc


def write_shards(documents: Iterable[Document], nlp: Language, store: Path) -> list[ShardFile]:
    """Tokenise what the store lacks, and return the corpus's shards in order."""
    pipeline = _describe(nlp)
    shards: list[ShardFile] = []
    for blocks in _group(_blocks(documents), SHARD_CHARACTERS):
        shard = ShardFile(_name(pipeline, blocks), blocks[0].number)
        if not shard.tokens(store).exists():
            _write(_document_table(blocks), shard.documents(store))
            # A zone keeps the vocabulary from growing, but also words out of the tokenizer's
            # cache. The first shard fills that with the common ones.
            with nlp.memory_zone() if shards else nullcontext():
                _write(_token_table(blocks, nlp), shard.tokens(store))
        shards.append(shard)
    return shards


def _describe(nlp: Language) -> bytes:
    """Everything in a pipeline that decides tokens and tags, its weights included."""
    parts = [spacy.about.__version__.encode(), nlp.config.to_bytes()]
    for step in (nlp.tokenizer, *(pipe for _, pipe in nlp.pipeline)):
        if hasattr(step, "to_bytes"):
            parts.append(step.to_bytes(exclude=["vocab"]))
    return hashlib.blake2b(b"".join(parts)).digest()


def _blocks(documents: Iterable[Document]) -> Iterator[_Block]:
    for number, document in enumerate(documents):
        if not isinstance(document.content, str):
            yield _Block(number, document, document.content)
            continue
        # How lines were wrapped must not reach a tagger or parser.
        paragraphs = (" ".join(part.split()) for part in _BLANK_LINE.split(document.content))
        text, start = "\n\n".join(filter(None, paragraphs)), 0
        while len(text) - start > _BLOCK_CHARACTERS:
            cuts = (cut.match(text, start, start + _BLOCK_CHARACTERS) for cut in _CUTS)
            end = next(filter(None, cuts)).end()
            yield _Block(number, document, text[start:end])
            start = end
        yield _Block(number, document, text[start:])


def _group(blocks: Iterable[_Block], characters: int) -> Iterator[list[_Block]]:
    group: list[_Block] = []
    size = 0
    for block in blocks:
        group.append(block)
        is_text = isinstance(block.content, str)
        size += len(block.content) * (1 if is_text else _CHARACTERS_PER_TOKEN)
        # A document's id and metadata weigh as much as some lines of text.
        if size + 200 * len(group) >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def _name(pipeline: bytes, blocks: list[_Block]) -> str:
    digest = hashlib.blake2b(pipeline, digest_size=12)
    attributes: list[int | str] = ["ORTH", "SPACY", "SENT_START", *_ANNOTATIONS.values()]
    for number, document, content in blocks:
        data = (
            content.encode(errors="replace")
            if isinstance(content, str)
            else content.to_array(attributes).tobytes()
        )
        header = [number - blocks[0].number, document.id, document.meta, len(data)]
        digest.update(json.dumps(header).encode() + data)
    return digest.hexdigest()


def _document_table(blocks: list[_Block]) -> pa.Table:
    documents = {number - blocks[0].number: document for number, document, _ in blocks}
    return pa.table(
        {
            "document": list(documents),
            "id": [document.id for document in documents.values()],
            "meta": [json.dumps(document.meta) for document in documents.values()],
        }
    )


def _token_table(blocks: list[_Block], nlp: Language) -> pa.Table:
    # Rules give the same tokens for texts joined as paragraphs, and many short Docs are slow.
    can_join = not nlp.pipeline and all(isinstance(block.content, str) for block in blocks)
    groups = list(_group(blocks, _BLOCK_CHARACTERS if can_join else 0))
    docs = nlp.pipe((_to_annotate(group, nlp) for group in groups), batch_size=8)
    parts = [_token_columns(doc, group) for doc, group in zip(docs, groups, strict=True)]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["document"] -= blocks[0].number
    return pa.table(
        {
            name: pa.array(values, pa.string() if values.dtype == object else None)
            for name, values in columns.items()
        }
    )


def _to_annotate(blocks: list[_Block], nlp: Language) -> str | Doc:
    content = blocks[0].content
    if isinstance(content, str):
        return "\n\n".join(str(block.content) for block in blocks)
    if not nlp.pipeline:
        return content
    # A copy, in the pipeline's vocabulary: the caller's Doc stays as it is.
    return Doc(nlp.vocab).from_bytes(content.to_bytes(exclude=["user_data", "tensor"]))


def _token_columns(doc: Doc, blocks: list[_Block]) -> dict[str, np.ndarray]:
    words = read_words(doc)
    later_starts = np.cumsum([len(block.content) + 2 for block in blocks[:-1]])
    numbers = np.array([block.number for block in blocks], dtype=np.int32)
    columns = {
        "document": numbers[np.searchsorted(later_starts, words.start_char, side="right")],
        "text": words.text,
        "space_after": words.space_after,
        "is_punct": words.is_punct,
        "starts_sentence": words.starts_sentence,
    }
    annotations = doc.to_array(list(_ANNOTATIONS.values()))[words.token]
    for name, keys in zip(_ANNOTATIONS, annotations.T, strict=True):
        columns[name] = np.full(len(words), "", dtype=object)
        if keys.any():
            columns[name][:] = [doc.vocab.strings[key] for key in keys.tolist()]
    return columns


def _write(table: pa.Table, path: Path) -> None:
    with written_whole(path) as draft:
        pq.write_table(table, draft)
