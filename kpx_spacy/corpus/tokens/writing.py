"""From documents to token shards: Parquet files named by a hash of what went into them.

A shard whose files are intact is not tokenised again, and a changed text or pipeline has another
name.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from spacy.language import Language
from spacy.tokens import Doc

from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.compute.workers import Spread, Tasks, here
from kpx_spacy.corpus.tokens.pipeline_identity import can_be_copied, fingerprint
from kpx_spacy.corpus.tokens.token_tables import Block, TokenTables
from kpx_spacy.pipeline.sentences import ANNOTATIONS
from kpx_spacy.store.checked_files import read_if_intact, write_checked
from kpx_spacy.store.layout import ShardFile
from kpx_spacy.text.documents import Document
from kpx_spacy.text.mending import line_end_cuts, without
from kpx_spacy.wording import counted

SHARD_CHARACTERS = 5_000_000
# Trained pipelines need about 1 GB for each 100,000 characters of one Doc.
_BLOCK_CHARACTERS = 50_000
# A worker's task takes about half a second with rules, and some seconds with a trained pipeline.
_BLOCKS_PER_TASK = {"rules": 25, "trained": 4}
_CHARACTERS_PER_TOKEN = 5
_ODD_SPACE = re.compile(r"[^\S ]\s*| \s+")
_CUTS = [re.compile(rf".*{end}", re.DOTALL) for end in (r"\n\n", r"[.!?] |.*[。！？]", " ", "")]
_TOKEN_COLUMNS = ["document", "text", "space_after", "is_punct", "starts_sentence", *ANNOTATIONS]


class _Piece(NamedTuple):
    number: int
    document: Document
    content: str | Doc


def write_shards(
    documents: Iterable[Document],
    nlp: Language,
    store: Path,
    spread: Spread = here,
    notes: list[str] | None = None,
) -> list[ShardFile]:
    """Tokenise what the store lacks, and return the corpus's shards in order.

    Reading goes on here while the workers of `spread` tokenise.
    """
    pipeline, own_tables = fingerprint(nlp), TokenTables(nlp)
    shards: list[ShardFile] = []

    def tasks(advance: Callable[[float], object]) -> Tasks:
        for pieces in _group(
            _pieces(documents, str(nlp.lang), [] if notes is None else notes), SHARD_CHARACTERS
        ):
            shards.append(shard := ShardFile(_name(pipeline, pieces), pieces[0].number))
            catalogue = _document_table(pieces)
            if read_if_intact(shard.documents(store), catalogue.column_names) is None:
                write_checked(catalogue, shard.documents(store))
            if (known := read_if_intact(shard.tokens(store), _TOKEN_COLUMNS)) is not None:
                advance(len(known))
                continue
            is_text = all(isinstance(piece.content, str) for piece in pieces)
            parts = _tasks(pieces, is_trained=bool(nlp.pipeline), is_text=is_text)
            if is_text:
                yield from (((len(shards) - 1, part is parts[-1]), part) for part in parts)
            else:  # A Doc would take its whole vocabulary along.
                table = pa.concat_tables(map(own_tables, parts))
                write_checked(table, shard.tokens(store))
                advance(len(table))

    spread = spread if can_be_copied(nlp) else here
    with (
        progress_bar("Tokenising", None, "tokens") as advance,
        closing(spread(partial(_start_worker, nlp), tasks(advance))) as results,
    ):
        tables = []
        for (number, is_last), table in results:
            tables.append(table)
            advance(len(table))
            if is_last:
                write_checked(pa.concat_tables(tables), shards[number].tokens(store))
                tables = []
    return shards


def _tasks(pieces: list[_Piece], *, is_trained: bool, is_text: bool) -> list[list[list[Block]]]:
    # Rules give the same tokens for texts joined as paragraphs.
    groups = _group(pieces, _BLOCK_CHARACTERS if is_text and not is_trained else 0)
    size = _BLOCK_CHARACTERS * _BLOCKS_PER_TASK["trained" if is_trained else "rules"]
    tasks: dict[int, list[list[Block]]] = {}
    offset = 0
    for group in groups:
        blocks = [Block(number - pieces[0].number, content) for number, _, content in group]
        tasks.setdefault(offset // size, []).append(blocks)
        offset += sum(len(block.content) for block in blocks)
    return list(tasks.values())


def _start_worker(nlp: Language, _: int) -> TokenTables:
    return TokenTables(nlp)


def _pieces(documents: Iterable[Document], lang: str, notes: list[str]) -> Iterator[_Piece]:
    n_joined = 0
    for number, document in enumerate(documents):
        if not isinstance(document.content, str):
            yield _Piece(number, document, document.content)
            continue
        line_ends = list(line_end_cuts(document.content, lang))
        n_joined += len(line_ends)
        text, start = _unwrapped(without(document.content, line_ends)), 0
        while len(text) - start > _BLOCK_CHARACTERS:
            cuts = (cut.match(text, start, start + _BLOCK_CHARACTERS) for cut in _CUTS)
            end = next(filter(None, cuts)).end()
            yield _Piece(number, document, text[start:end])
            start = end
        yield _Piece(number, document, text[start:])
    if n_joined:
        notes.append(f"Joined {counted(n_joined, 'word')} that a line end divided.")


def _unwrapped(text: str) -> str:
    """One space between words and a blank line between paragraphs: no tagger sees the layout."""
    lines = (
        line if line.isprintable() and "  " not in line else _ODD_SPACE.sub(" ", line)
        for line in map(str.strip, text.splitlines())
    )
    return "\n\n".join(" ".join(run) for has_words, run in groupby(lines, bool) if has_words)


def _group(pieces: Iterable[_Piece], characters: int) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    size = 0
    for piece in pieces:
        group.append(piece)
        is_text = isinstance(piece.content, str)
        size += len(piece.content) * (1 if is_text else _CHARACTERS_PER_TOKEN)
        # A document's id and metadata weigh as much as some lines of text.
        if size + 200 * len(group) >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def _name(pipeline: bytes, pieces: list[_Piece]) -> str:
    digest = hashlib.blake2b(pipeline, digest_size=12)
    attributes: list[int | str] = ["ORTH", "SPACY", "SENT_START", *ANNOTATIONS.values()]
    for number, document, content in pieces:
        data = (
            content.encode(errors="replace")
            if isinstance(content, str)
            else content.to_array(attributes).tobytes()
        )
        header = [number - pieces[0].number, document.id, document.meta, len(data)]
        digest.update(json.dumps(header).encode() + data)
    return digest.hexdigest()


def _document_table(pieces: list[_Piece]) -> pa.Table:
    documents = {number - pieces[0].number: document for number, document, _ in pieces}
    return pa.table(
        {
            "document": list(documents),
            "id": [document.id for document in documents.values()],
            "meta": [json.dumps(document.meta) for document in documents.values()],
        }
    )
