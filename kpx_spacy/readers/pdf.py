"""PDF: a file is a document. PDFium finds its lines, and pypdf measures what they unpack from."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import closing
from threading import Lock

import pypdf
import pypdfium2
from pypdf.errors import DependencyError, LimitReachedError, PyPdfError
from pypdf.generic import IndirectObject, StreamObject
from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

from kpx_spacy.readers.page_layout import Line, running_text
from kpx_spacy.readers.source import BrokenFile, NotCorpus, Source, parsing
from kpx_spacy.readers.unpacking import check_expansion, unpacking_limit
from kpx_spacy.text.documents import Document

# It warns of every flaw that it mends.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_PDFIUM = Lock()  # It may not be used by two threads at once.
_FAULTS = (pypdfium2.PdfiumError, PyPdfError, ValueError, LookupError, TypeError, AttributeError)
_CODECS = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
_HYPHEN = "\ufffe"  # PDFium puts it for a hyphen and the line break after it.
_LINE = re.compile(rf"\S[^\r\n{_HYPHEN}]*{_HYPHEN}?")


def read(source: Source) -> Iterator[Document]:
    with source.open_seekable() as stream:
        data = stream.read()
    with parsing("PDF", *_FAULTS, NotImplementedError, DependencyError):
        _check_streams(data)
        pages = _pages(data)
    if not any(pages):
        raise NotCorpus("it holds no text, and seems to be a scan; run OCR on it first")
    source.log.left_out["PDF pages without text, which may be scans"] += pages.count([])
    yield Document(source.name, running_text(pages, source.log.left_out))


def _check_streams(data: bytes) -> None:
    """PDFium would unpack them without any bound."""
    limit = unpacking_limit(len(data))
    limits = {f"{codec}_maximum_output_length": limit for codec in _CODECS}
    limits["maximum_declared_stream_length"] = len(data)
    with pypdf.apply_configuration(None, jbig2dec_binary=None, **limits):
        size = 0
        try:
            for stream in _streams(pypdf.PdfReader(io.BytesIO(data))):
                check_expansion(len(data), size := size + len(stream.get_data()))
        except LimitReachedError as error:
            if "decompress" in str(error):
                check_expansion(len(data), limit + 1)
            raise


def _streams(reader: pypdf.PdfReader) -> Iterator[StreamObject]:
    """All but pictures, which are not unpacked. A page's count each time that they are used."""
    if reader.is_encrypted and not reader.decrypt(""):
        raise BrokenFile("it needs a password")
    for generation, numbers in reader.xref.items():
        for number in list(numbers):
            found = IndirectObject(number, generation, reader).get_object()
            if isinstance(found, StreamObject) and found.get("/Subtype") != "/Image":
                yield found
    for page in reader.pages:
        if (contents := page.get_contents()) is not None:
            yield contents


def _pages(data: bytes) -> list[list[Line]]:
    pages, size = [], 0
    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        for page in document:
            with closing(page):
                pages.append(list(_lines(page)))
            size += sum(len(line.text) for line in pages[-1])
            check_expansion(len(data), size)
    return pages


def _lines(page: pypdfium2.PdfPage) -> Iterator[Line]:
    characters = page.get_textpage()
    _, foot, _, head = page.get_bbox()
    text = characters.get_text_range(errors="replace")
    offset = position = 0  # PDFium counts in UTF-16.
    for found in _LINE.finditer(text):
        offset += _units(text[position : found.start()])
        position, words = found.start(), found[0].rstrip()
        ends = (offset, offset + _units(words) - 1)
        indexes = (max(0, FPDFText_GetCharIndexFromTextIndex(characters, end)) for end in ends)
        first, last = (characters.get_charbox(index, loose=True) for index in indexes)
        # A line may start or end with a raised mark, or with a large initial.
        _, bottom, _, top = max(first, last, key=lambda box: box[3] - box[1])
        place = (top - foot) / (head - foot or 1)
        yield Line(words.replace(_HYPHEN, "-"), first[0], last[2], bottom, top, place)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
