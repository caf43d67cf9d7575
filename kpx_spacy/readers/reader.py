"""The corpus reader that every command shares."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from kpx_spacy.compute.workers import Spread, here
from kpx_spacy.errors import KpxError
from kpx_spacy.readers.asides import remove_asides
from kpx_spacy.readers.files import FileFinder
from kpx_spacy.readers.formats import read_source
from kpx_spacy.readers.headings import set_off_headings
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.parsing_ahead import read_all
from kpx_spacy.readers.source import (
    MAX_RECORD_SIZE,
    TOO_DEEP,
    UNREADABLE,
    BrokenFile,
    NotCorpus,
    ReadingOptions,
    Source,
    check_size,
)
from kpx_spacy.text.documents import Document

STANDARD_INPUT = Path("-")

PathLike = str | os.PathLike[str]


class CorpusReader:
    """Streams the documents of files and folders, in the same order on every pass.

    path: A file, a folder, "-" for plain text on standard input, or several of them.
    text_column: The column or JSON field that holds the text, where that is not obvious.
    skip_bad: List broken records in `log` and go on, instead of raising KpxError.
    encoding: That of the text files that are not Unicode, instead of detecting each one's.
    verbatim: Yield text as it is given, so that offsets point into it: asides such as
        "[Applause]", line ends and empty documents stay.
    spread: Where the markup files of a folder are parsed.
    """

    def __init__(
        self,
        path: PathLike | Iterable[PathLike],
        *,
        text_column: str | None = None,
        skip_bad: bool = False,
        encoding: str | None = None,
        verbatim: bool = False,
        spread: Spread = here,
    ) -> None:
        paths = [path] if isinstance(path, str | os.PathLike) else path
        self.paths = list(dict.fromkeys(map(Path, paths)))
        self.log = ReadingLog()
        self._options = ReadingOptions(text_column, skip_bad, encoding)
        self._verbatim, self._spread = verbatim, spread

    def __iter__(self) -> Iterator[Document]:
        self.log = log = ReadingLog()
        is_empty = True
        read = partial(_documents, verbatim=self._verbatim, is_alone=len(self.paths) == 1)
        for document in read_all(self._sources(log), read, log, self._spread):
            is_empty = False
            yield document
        if is_empty:
            places = ", ".join(map(str, self.paths))
            raise KpxError("\n".join([f"Found no text in {places}.", *log.lines()]))

    def _sources(self, log: ReadingLog) -> Iterator[Source]:
        if STANDARD_INPUT in self.paths:
            yield Source(
                "stdin",
                "standard input",
                lambda: io.BytesIO(self._piped),
                False,
                self._options,
                log,
            )
        if paths := [path for path in self.paths if path != STANDARD_INPUT]:
            yield from FileFinder(self._options, log).find(paths)

    @cached_property
    def _piped(self) -> bytes:
        check_size(len(data := sys.stdin.buffer.read(MAX_RECORD_SIZE)))
        return data


def _documents(source: Source, *, verbatim: bool, is_alone: bool) -> Iterator[Document]:
    place = {"file": source.name, "folder": str(PurePosixPath(source.name).parent)}
    for document in _read(source):
        if not verbatim:
            document = _cleaned(document, source.log)
            if not document.content:
                source.log.left_out["empty documents"] += 1
                continue
        needs_place = source.found_in_folder or not is_alone
        yield replace(document, meta=place | document.meta) if needs_place else document


def _read(source: Source) -> Iterator[Document]:
    try:
        yield from read_source(source)
    except NotCorpus as error:
        if not source.found_in_folder:
            raise KpxError(f"Cannot read {source.location} as a corpus: {error}.") from None
        source.pass_over(str(error))
    except BrokenFile as error:
        source.report_broken(error.line, str(error))
    except RecursionError:
        source.report_broken(None, TOO_DEEP)
    except UNREADABLE as error:
        source.report_broken(None, f"the file cannot be read to its end ({error})")


def _cleaned(document: Document, log: ReadingLog) -> Document:
    if not isinstance(document.content, str):
        return document
    text = document.content.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    text, n_asides = remove_asides(text)
    if n_asides:
        log.left_out["transcript asides"] += n_asides
    return replace(document, content=set_off_headings(text).strip())
