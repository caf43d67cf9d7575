"""Which format annotated Docs are written in, and where to."""

import os
import re
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from spacy.tokens import Doc, DocBin

from kpx_spacy.annotation import conllu, jsonl, marked_text, page
from kpx_spacy.annotation.annotating import GENERATOR
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.files import check_writable, written_whole

FORMATS = ("jsonl", "html", "conllu", "cupt", "spacy", "text")
_BY_SUFFIX = {f".{name}": name for name in FORMATS} | {".htm": "html", ".txt": "text"}
_OUR_START = re.compile(
    r'(\{"generator": "|(# global.columns = .*\n)?# generator = '
    r'|<!doctype html>\n<meta name="generator" content=")'
    rf"{GENERATOR}".encode()
)


@dataclass(frozen=True)
class Output:
    """A format and a file, or None for standard output."""

    format: str
    path: Path | None
    all_spans: bool

    @classmethod
    def choose(cls, format: str | None, path: Path | None, *, all_spans: bool = False) -> Self:
        """Settle what the user left open, and refuse now what would fail after the model ran."""
        to_terminal = path is None and sys.stdout.isatty()
        if format is None and path is not None:
            format = _BY_SUFFIX.get(path.suffix.lower())
        format = (format or ("text" if to_terminal and not all_spans else "jsonl")).lower()
        check_choice("format", format, FORMATS)
        if all_spans and format not in ("jsonl", "spacy"):
            raise KpxError(f"{format} has no place for --all-spans. Use --format jsonl or spacy.")
        if format == "spacy" and to_terminal:
            raise KpxError("A DocBin is not text. Name a file for it with --out.")
        if path is not None and path.exists() and not _may_replace(path):
            raise KpxError(
                f"{path} exists, and nothing in it shows that {GENERATOR} wrote it. "
                "Remove it, or name another file with --out."
            )
        if path is not None:
            check_writable(path.resolve())
        return cls(format, path, all_spans)

    @property
    def scored(self) -> Literal["none", "chunks", "all"]:
        """The spans whose phraseness it shows. That takes most of a run's time."""
        return "all" if self.all_spans else "none" if self.format == "text" else "chunks"

    def write(self, docs: Iterable[Doc]) -> None:
        if self.path is None:
            for part in self._encoded(docs):
                sys.stdout.buffer.write(part)
                sys.stdout.buffer.flush()
        else:
            with written_whole(self.path.resolve()) as draft, draft.open("wb") as file:
                file.writelines(self._encoded(docs))

    def _encoded(self, docs: Iterable[Doc]) -> Iterable[bytes]:
        match self.format:
            case "spacy":
                return [DocBin(store_user_data=True, docs=docs).to_bytes()]
            case "jsonl":
                parts = jsonl.write(docs, all_spans=self.all_spans)
            case "conllu":
                parts = conllu.write(docs)
            case "cupt":
                parts = conllu.write(docs, as_cupt=True)
            case "html":
                parts = page.write(docs)
            case _:
                colour = self.path is None and sys.stdout.isatty() and not os.getenv("NO_COLOR")
                parts = marked_text.write(docs, colour=colour)
        return (part.encode() for part in parts)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(200)
    if not head or _OUR_START.match(head):
        return True
    with suppress(zlib.error):
        zlib.decompressobj().decompress(head)  # spares reading a large file that is no DocBin
        return GENERATOR.encode() in zlib.decompress(path.read_bytes())
    return False
