"""Compressed data, unpacked only as far as real text would go."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from typing import IO, Any

from kpx_spacy.readers.source import BrokenFile, Source, parsing

# Prose packs to a third of its size, and tagged text or XML to a thirtieth.
MAX_EXPANSION, ALWAYS_UNPACKED = 200, 10_000_000
# Python unpacks an archive's other kinds without any bound, or not at all.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

DECOMPRESSORS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}


def unpacking_limit(packed: int) -> int:
    return max(ALWAYS_UNPACKED, MAX_EXPANSION * packed)


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > unpacking_limit(packed):
        raise BrokenFile(
            f"it unpacks to more than {MAX_EXPANSION} times its size; "
            "if that is right, save it without compression"
        )


def size_of(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def check_archive(archive: zipfile.ZipFile, packed: int) -> None:
    """By the sizes that it declares, beyond which Python does not read."""
    for member in archive.infolist():
        if member.compress_type not in _ZIP_METHODS:
            raise BrokenFile(f"{member.filename} has an unusual compression; unpack it first")
        check_expansion(member.compress_size, member.file_size)
    check_expansion(packed, sum(member.file_size for member in archive.infolist()))


def check_office_file(stream: IO[bytes]) -> None:
    """Most are archives, and their parsers would not notice a false size."""
    packed = size_of(stream)
    if stream.read(2) == b"PK":
        with zipfile.ZipFile(stream) as archive:
            check_archive(archive, packed)
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise BrokenFile("it needs a password")
            if name := archive.testzip():
                raise BrokenFile(f"its part {name} is damaged")
    stream.seek(0)


@contextmanager
def office_archive(
    source: Source, kind: str, *faults: type[Exception]
) -> Iterator[zipfile.ZipFile]:
    """The parts of a file of this `kind`. One that is missing makes the file broken."""
    with source.open_seekable() as stream, parsing(kind, zipfile.BadZipFile, KeyError, *faults):
        check_office_file(stream)
        with zipfile.ZipFile(stream) as archive:
            yield archive


def check_deflated(data: bytes) -> None:
    unpacker, size, rest = zlib.decompressobj(), 0, data
    while piece := unpacker.decompress(rest, ALWAYS_UNPACKED):
        size, rest = size + len(piece), unpacker.unconsumed_tail
        check_expansion(len(data) - len(rest), size)


class Decompressed(io.RawIOBase):
    """A decompressor that closes the file under it, which the standard library's do not."""

    def __init__(self, packed: IO[bytes], suffix: str) -> None:
        self._packed, self._size = packed, 0
        self._unpacked = DECOMPRESSORS[suffix].open(packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._unpacked.readinto(buffer)
        self._size += size
        check_expansion(self._packed.tell(), self._size)
        return size

    def close(self) -> None:
        self._unpacked.close()
        self._packed.close()
        super().close()
