"""Handing a folder's markup files to workers, since parsing them takes longer than tokenising."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

from kpx_spacy.compute.workers import Spread, Tasks
from kpx_spacy.readers.formats import is_markup
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.source import UNREADABLE, BrokenFile, Source
from kpx_spacy.text.documents import Document

_LARGEST_FILE, _TASK_BYTES, _TASK_FILES = 4_000_000, 1_000_000, 100

Read = Callable[[Source], Iterator[Document]]


def read_all(
    sources: Iterable[Source], read: Read, log: ReadingLog, spread: Spread
) -> Iterator[Document]:
    """What `read` gives for one source after another."""
    loaded = ((source, _load(source)) for source in sources)
    for can_travel, run in groupby(loaded, key=lambda pair: pair[1] is not None):
        if not can_travel:
            for source, _ in run:
                yield from read(source)
            continue
        with closing(spread(lambda _: partial(_read_files, read), _tasks(run))) as results:
            for _, (documents, own_log) in results:
                log.add(own_log)
                yield from documents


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
