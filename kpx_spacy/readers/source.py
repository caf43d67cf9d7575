"""One file of a corpus: its bytes, its text, and the place to report what is wrong with it."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.decoding import SAMPLE_BYTES, detect_encoding, telling_sample
from kpx_spacy.readers.log import Omission, ReadingLog

MAX_RECORD_SIZE = 200_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
UNREADABLE = (OSError, EOFError, UnicodeError, LZMAError, ZstdError, zlib.error, BadZipFile)
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TOO_DEEP = "nested too deeply"
_SAMPLE_ITEMS, _SAMPLE_CHARACTERS = 200, 2_000_000
_NAME_THE_ENCODING = "name the file's encoding with --encoding, or save it as UTF-8"


class BrokenFile(KpxError):
    """The rest of a file cannot be read."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class NotCorpus(KpxError):
    """A sound file that holds no corpus: an error alone, passed over in a folder."""


@contextmanager
def parsing(kind: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn a parser's own errors into BrokenFile."""
    try:
        yield
    except KpxError:
        raise
    except faults as error:
        raise BrokenFile(f"not a readable {kind} ({error})") from None


@dataclass(frozen=True)
class ReadingOptions:
    text_column: str | None = None
    skip_bad: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise KpxError(
                f"Unknown encoding {self.encoding!r}. Use a name such as utf-8, cp1250 or gbk."
            ) from None


@dataclass
class Source:
    name: str  # relative to the corpus, with / and without a compression suffix
    location: str  # as the user can find it
    open: Callable[[], IO[bytes]]
    found_in_folder: bool = False
    options: ReadingOptions = ReadingOptions()
    log: ReadingLog = field(default_factory=ReadingLog)
    wants_layout: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.suffix in SPREADSHEET_SUFFIXES

    @cached_property
    def encoding(self) -> str:
        with self.open() as stream:
            sample = telling_sample(stream, unreadable=(BrokenFile, *UNREADABLE))
        encoding = detect_encoding(sample, self.options.encoding)
        if encoding is None:
            raise BrokenFile(f"not text in a known encoding; {_NAME_THE_ENCODING}")
        if encoding != self.options.encoding and not encoding.startswith("utf"):
            self.log.choices[f"Read as {encoding}; --encoding names another encoding"] += 1
        return encoding

    def open_text(self) -> IO[str]:
        """The text with its line ends as they are. Check it with `is_decoded`."""
        encoding = self.encoding  # This may fail, and must leave no file open.
        return io.TextIOWrapper(self.open(), encoding, "surrogateescape", newline="")

    def lines(self) -> Iterator[str]:
        """The lines with their ends. Check them with `is_decoded`."""
        with self.open_text() as stream:
            line = stream.readline(MAX_RECORD_SIZE).removeprefix("\ufeff")
            while line:
                check_size(len(line))
                yield line
                line = stream.readline(MAX_RECORD_SIZE)

    def decoded_lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends. One with invalid bytes is reported as broken."""
        for number, line in enumerate(self.lines(), 1):
            if self.is_decoded(line, number):
                yield number, line.rstrip("\r\n").lstrip("\ufeff")  # joined files keep their marks

    def read_text(self, *, checked: bool = True) -> str:
        with self.open_text() as stream:
            text = "".join(_pieces(stream)).removeprefix("\ufeff")
        if checked:
            self.require_decoded(text, 1)
        return text

    def open_seekable(self) -> IO[bytes]:
        """For parsers that jump around in a file, which a decompressor does badly or not at all."""
        stream = self.open()
        if isinstance(stream, io.BufferedReader) and stream.seekable():
            return stream
        with stream:
            return io.BytesIO(b"".join(_pieces(stream)))

    def is_decoded(self, text: str, line: int) -> bool:
        """Whether a record's bytes were all valid. If not, it is reported as broken."""
        if first_surrogate(text):
            self.report_broken(line, self._undecodable)
            return False
        return True

    def require_decoded(self, text: str, line: int) -> None:
        """As `is_decoded`, for a file that cannot be read with a piece missing."""
        if fault := first_surrogate(text):
            raise BrokenFile(self._undecodable, line + text.count("\n", 0, fault.start()))

    def report_broken(self, line: int | None, reason: str) -> None:
        """Stop at a broken record, or list it if the user asked to go on."""
        record = Omission(self.location, line, reason.rstrip("."))
        if not self.options.skip_bad:
            raise KpxError(f"{record}. Mend it, or pass --skip-bad to go on without it.") from None
        self.log.skipped.append(record)

    def pass_over(self, reason: str) -> None:
        self.log.passed_over.append(Omission(self.location, None, reason))

    def document_id(self, own_id: str | None, number: int) -> str:
        """The id of one of a file's several documents. Only a file can vouch for its own ids."""
        if own_id and not self.found_in_folder:
            return own_id
        return f"{self.name}#{own_id or number}"

    @property
    def _undecodable(self) -> str:
        return f"holds bytes that are not {self.encoding}; {_NAME_THE_ENCODING}"


def first_surrogate(text: str) -> re.Match[str] | None:
    try:
        text.encode()  # many times faster than the search
    except UnicodeEncodeError:
        return SURROGATE.search(text)
    return None


def _pieces[Data: (str, bytes)](stream: IO[Data]) -> Iterator[Data]:
    size = 0
    while piece := stream.read(SAMPLE_BYTES):
        check_size(size := size + len(piece))
        yield piece


def check_size(size: int) -> None:
    if size >= MAX_RECORD_SIZE:
        raise BrokenFile(
            f"{MAX_RECORD_SIZE // 10**6} MB or more in one piece; split it, or unpack it first"
        )


def take_sample[Item](items: Iterator[Item]) -> list[Item]:
    """The start of a stream, from which its layout is decided."""
    sample, size = [], 0
    for item in islice(items, _SAMPLE_ITEMS):
        sample.append(item)
        size += len(repr(item))
        if size > _SAMPLE_CHARACTERS and len(sample) > 5:  # rows may be whole books
            break
    return sample
