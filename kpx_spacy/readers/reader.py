"""The corpus reader that every command shares."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath

from kpx_spacy.compute.workers import Spread, Tasks, here
from kpx_spacy.errors import KpxError
from kpx_spacy.readers.cleaning import cleaned
from kpx_spacy.readers.files import FileFinder, FileId
from kpx_spacy.readers.formats import is_markup, read_source
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.source import (
    MAX_RECORD_SIZE,
    UNREADABLE,
    BrokenFile,
    ReadingOptions,
    Source,
    check_size,
)
from kpx_spacy.text.documents import Document

STANDARD_INPUT = Path("-")
_LARGEST_FILE, _TASK_BYTES, _TASK_FILES = 4_000_000, 1_000_000, 100

Read = Callable[[Source], Iterator[Document]]
PathLike = str | os.PathLike[str]


class CorpusReader:
    """Streams the documents of files and folders, in the same order on every pass.

    path: A file, a folder, "-" for plain text on standard input, or several of them.
    text_column: The column or JSON field that holds the text, where that is not obvious.
    skip_bad: List broken records in `log` and go on, instead of raising KpxError.
    encoding: That of the text files that are not Unicode, instead of detecting each one's.
    verbatim: Yield text as it is given, so that offsets point into it: asides such as
        "[Applause]", line ends and empty documents stay. Web pages, Markdown and Word files then
        have their `layout`.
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
        self.left_out: dict[FileId, str] = {}  # files to pass over, and why
        self._options = ReadingOptions(text_column, skip_bad, encoding)
        self._verbatim, self._spread = verbatim, spread
        self._piped = b""

    def __iter__(self) -> Iterator[Document]:
        self.log = log = ReadingLog()
        is_empty = True
        read = partial(_documents, verbatim=self._verbatim, is_alone=len(self.paths) == 1)
        for document in self._read_all(read, log):
            is_empty = False
            yield document
        if is_empty:
            places = ", ".join(map(str, self.paths))
            raise KpxError("\n".join([f"Found no text in {places}.", *log.lines()]))

    def _read_all(self, read: Read, log: ReadingLog) -> Iterator[Document]:
        """A folder's markup files go to workers, since parsing takes longer than tokenising."""
        loaded = ((source, _load(source)) for source in self._sources(log))
        for can_travel, run in groupby(loaded, key=lambda pair: pair[1] is not None):
            if not can_travel:
                for source, _ in run:
                    yield from read(source)
                continue
            with closing(self._spread(lambda _: partial(_read_files, read), _tasks(run))) as done:
                for _, (documents, own_log) in done:
                    log.add(own_log)
                    yield from documents

    def _sources(self, log: ReadingLog) -> Iterator[Source]:
        if STANDARD_INPUT in self.paths:
            yield Source("stdin", "standard input", self._open_piped, False, self._options, log)
        if paths := [path for path in self.paths if path != STANDARD_INPUT]:
            yield from FileFinder(self._options, log, self.left_out).find(paths)

    def _open_piped(self) -> io.BytesIO:
        self._piped = self._piped or sys.stdin.buffer.read(MAX_RECORD_SIZE)
        check_size(len(self._piped))
        return io.BytesIO(self._piped)


def _documents(source: Source, *, verbatim: bool, is_alone: bool) -> Iterator[Document]:
    place = {"file": source.name, "folder": str(PurePosixPath(source.name).parent)}
    needs_place = source.found_in_folder or not is_alone
    source.wants_layout = verbatim
    for whole in read_source(source):
        for document in [whole] if verbatim else cleaned(whole, source.log.left_out):
            yield replace(document, meta=place | document.meta) if needs_place else document


def _load(source: Source) -> bytes | None:
    """None for a file that is read in place, which also reports its faults."""
    if source.found_in_folder and is_markup(source):
        with suppress(BrokenFile, *UNREADABLE), source.open() as stream:
            data = stream.read(_LARGEST_FILE)
            return data if len(data) < _LARGEST_FILE else None
    return None


def _tasks(files: Iterable[tuple[Source, bytes | None]]) -> Tasks:
    task, size = [], 0
    for source, data in files:
        task.append(replace(source, open=partial(io.BytesIO, data or b""), log=ReadingLog()))
        size += len(data or b"")
        if size >= _TASK_BYTES or len(task) == _TASK_FILES:
            yield None, task
            task, size = [], 0
    if task:
        yield None, task


def _read_files(read: Read, sources: list[Source]) -> tuple[list[Document], ReadingLog]:
    log = ReadingLog()
    return [document for source in sources for document in read(replace(source, log=log))], log
