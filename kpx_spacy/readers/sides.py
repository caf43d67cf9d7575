"""Keeping a corpus, its background and the lists beside them apart, wherever their files lie."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from pathlib import Path
from typing import Any

from kpx_spacy.readers.any_corpus import is_collection, numbered
from kpx_spacy.readers.files import FileFinder, FileId, file_id
from kpx_spacy.readers.log import ReadingLog
from kpx_spacy.readers.reader import STANDARD_INPUT, CorpusReader
from kpx_spacy.readers.source import ReadingOptions
from kpx_spacy.text.documents import Document


def kept_apart[Corpus](
    corpus: Corpus, background: Corpus | None, lists: Iterable[str | os.PathLike[str]]
) -> tuple[Corpus, Corpus | None]:
    """The two sides with no file in common, and no background if it is the corpus itself.

    A corpus that lies within its background is left out of that. Otherwise a shared file is
    the background's. Neither side reads the frequency and stop `lists`.
    """
    listed = {file_id(Path(path)): "a frequency or stop list of this run" for path in lists}
    if background is corpus:
        background = None
    if isinstance(corpus, CorpusReader) and isinstance(background, CorpusReader):
        ours, theirs = (_files(side) - listed.keys() for side in (corpus, background))
        if ours == theirs:
            background = None
        elif ours < theirs:
            background = _without(background, dict.fromkeys(ours, "part of the corpus"))
        else:
            corpus = _without(corpus, dict.fromkeys(ours & theirs, "part of the background"))
    elif is_collection(corpus) and is_collection(background):
        return _collections_apart(corpus, background)
    return _without(corpus, listed), _without(background, listed)


def _collections_apart(corpus: Any, background: Any) -> tuple[Any, Any]:
    """Texts have no names, so only one side that lies wholly within the other is taken out."""
    ours, theirs = (Counter(map(_identity, side)) for side in (corpus, background))
    if ours == theirs:
        return corpus, None
    if ours < theirs:
        return corpus, list(_other_documents(background, ours))
    return list(_other_documents(corpus, theirs)) if theirs < ours else corpus, background


def _identity(item: object) -> str | int:
    return item if isinstance(item, str) else id(item)


def _other_documents(items: Iterable[Any], shared: Counter[str | int]) -> Iterator[Document]:
    for item, document in zip(items, numbered(items), strict=True):
        shared[_identity(item)] -= 1
        if shared[_identity(item)] < 0:
            yield document


def _files(reader: CorpusReader) -> set[FileId]:
    paths = [path for path in reader.paths if path != STANDARD_INPUT]
    finder = FileFinder(ReadingOptions(skip_bad=True), ReadingLog())
    found = {file_id(path) for path, _ in finder.walk(paths)} if paths else set()
    return found | ({STANDARD_INPUT} & set(reader.paths))


def _without[Corpus](source: Corpus, files: dict[FileId, str]) -> Corpus:
    if files and isinstance(source, CorpusReader):
        source = copy(source)
        source.left_out = source.left_out | files
    return source
