"""A file beside the corpus, such as a stop list or gold labels."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.files import FileFinder
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.source import (
    UNREADABLE,
    BrokenFile,
    NotCorpus,
    ReadingOptions,
    Source,
)


@contextmanager
def single_file(
    path: str | PathLike[str], remedy: str, encoding: str | None = None
) -> Iterator[Source]:
    """The file, unpacked. Its faults become errors that name it; `remedy` is for a folder."""
    finder = FileFinder(ReadingOptions(encoding=encoding), ReadingLog())
    try:
        with closing(finder.find([Path(path)])) as sources:
            source = next(sources, None)
            if source is None or source.found_in_folder:
                raise BrokenFile(f"not a single file; {remedy}")
            yield source
    except (BrokenFile, NotCorpus, *UNREADABLE) as error:
        line = getattr(error, "line", None)
        raise KpxError(f"{path}{f', line {line}' if line else ''}: {error}.") from None
