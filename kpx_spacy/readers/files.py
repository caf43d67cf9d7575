"""Finding the files of a corpus, in folders and archives."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.log import Omission, ReadingLog
from kpx_spacy.readers.source import (
    UNREADABLE,
    BrokenFile,
    NotCorpus,
    ReadingOptions,
    Source,
    parsing,
)
from kpx_spacy.readers.unpacking import DECOMPRESSORS, Decompressed, check_archive, size_of
from kpx_spacy.store import layout
from kpx_spacy.store.manifest import result_files
from kpx_spacy.store.own_files import is_own_file, is_own_folder

# Dot files, Office's lock files, and what macOS and Windows leave in folders and archives.
_HIDDEN = re.compile(r"\.(?!\.?$)|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)$")
_LONGEST_PATH_SHOWN = 300
_RESULTS = "a folder of kpx's own results"

type FileId = tuple[int, int] | Path


def file_id(path: Path) -> FileId:
    """The same under every name and link. Some network drives do not number their files."""
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def check_paths(paths: Sequence[Path]) -> None:
    for path in paths:
        # Unlike `Path.exists`, this says no to a whole text that was given as a path.
        if not os.path.exists(path):  # noqa: PTH110
            raise KpxError(f"There is no file or folder at {str(path)[:_LONGEST_PATH_SHOWN]}.")
        if not path.is_file() and not path.is_dir():
            raise KpxError(
                f"{path} is a pipe or a device, which cannot be read twice. "
                "Save it as a file, or pass - to read plain text from standard input."
            )


@dataclass
class FileFinder:
    options: ReadingOptions
    log: ReadingLog
    left_out: dict[FileId, str] = field(default_factory=dict)  # with the reason

    def find(self, paths: Sequence[Path]) -> Generator[Source]:
        """Every file under `paths` and in their archives that may be a text."""
        for path, file in self.walk(paths):
            if self.left_out and (reason := self.left_out.get(file_id(path))):
                self._pass_over(path, reason)
                continue
            for source in self._in_file(file):
                if source.found_in_folder and is_own_file(source.suffix, source.open):
                    self._pass_over(source.location, "an output of kpx; name the file to read it")
                else:
                    yield source

    def walk(self, paths: Sequence[Path]) -> Iterator[tuple[Path, Source]]:
        """The files on disk, named from the deepest folder that holds them all."""
        check_paths(paths)
        absolute = [Path(os.path.normpath(path.absolute())) for path in paths]
        root = os.path.commonpath([path if path.is_dir() else path.parent for path in absolute])
        seen: set[Path] = set()
        for path, full_path in zip(paths, absolute, strict=True):
            name = PurePosixPath(full_path.relative_to(root).as_posix())
            if path.is_dir():
                yield from self._in_folder(path, name, seen)
            else:
                yield path, self._source(path, name, found_in_folder=False)

    def _in_folder(
        self, folder: Path, name: PurePosixPath, seen: set[Path]
    ) -> Iterator[tuple[Path, Source]]:
        if folder.resolve() in seen:
            self._pass_over(folder, "a folder that was read already")
            return
        seen.add(folder.resolve())
        try:
            entries = sorted(folder.iterdir(), key=lambda path: _reading_order(path.name))
        except OSError as error:
            self._source(folder, name).report_broken(None, error.strerror or str(error))
            return
        ours = result_files(folder)
        for path in entries:
            if _HIDDEN.match(path.name) or path in ours:
                continue
            if path.is_file():
                yield path, self._source(path, name / path.name)
            elif not path.is_dir():
                self._pass_over(path, "neither a file nor a folder")
            elif is_own_folder(path):
                self._pass_over(path, _RESULTS)
            else:
                yield from self._in_folder(path, name / path.name, seen)

    def _in_file(self, source: Source) -> Iterator[Source]:
        if source.suffix != ".zip":
            yield _decompressed(source)
            return
        with ExitStack() as stack:
            try:
                with parsing("zip archive", zipfile.BadZipFile, OSError):
                    stream = stack.enter_context(source.open())
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    check_archive(archive, size_of(stream))
            except BrokenFile as error:
                source.report_broken(None, str(error))
            else:
                yield from self._in_archive(archive, source)

    def _in_archive(self, archive: zipfile.ZipFile, source: Source) -> Iterator[Source]:
        members = [
            member
            for member in sorted(archive.namelist(), key=_reading_order)
            if not member.endswith("/") and not any(map(_HIDDEN.match, member.split("/")))
        ]
        manifests = [member for member in members if member.endswith(f"/{layout.MANIFEST_MEMBER}")]
        results = tuple(manifest.removesuffix(layout.MANIFEST_MEMBER) for manifest in manifests)
        for member in members:
            location = f"{source.location}/{member}"
            if member.startswith(results):
                self._pass_over(location, _RESULTS)
            elif archive.getinfo(member).flag_bits & 1:
                source.report_broken(None, f"{member} needs a password; unpack the archive first")
            else:
                inside = replace(
                    source,
                    name=f"{source.name}/{_readable(member)}",
                    location=location,
                    open=partial(archive.open, member),
                    found_in_folder=source.found_in_folder or len(members) > 1,
                )
                yield _decompressed(inside)

    def _source(self, path: Path, name: PurePosixPath, found_in_folder: bool = True) -> Source:
        names = _readable(str(name)), _readable(str(path))
        return Source(*names, lambda: path.open("rb"), found_in_folder, self.options, self.log)

    def _pass_over(self, path: Path | str, reason: str) -> None:
        self.log.passed_over.append(Omission(_readable(str(path)), None, reason))


@contextmanager
def single_file(
    path: str | os.PathLike[str], remedy: str, encoding: str | None = None
) -> Iterator[Source]:
    """A file beside the corpus, unpacked. Errors name it, and `remedy` is for a folder."""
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


def _decompressed(source: Source) -> Source:
    if source.suffix not in DECOMPRESSORS:
        return source
    return replace(
        source,
        name=source.name[: -len(source.suffix)],
        open=lambda: io.BufferedReader(Decompressed(source.open(), source.suffix)),
    )


def _readable(name: str) -> str:
    """A name that can be stored and typed: macOS decomposes accents, Linux allows any bytes."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _reading_order(name: str) -> tuple[list[str], str]:
    """Sorts "chapter 2" before "chapter 10"."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(20), _readable(name).casefold())
    return padded.split("/"), name
