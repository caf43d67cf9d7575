"""Which encoding a file is in."""

import codecs
import re
from contextlib import suppress
from typing import IO

import chardet

SAMPLE_BYTES = 1 << 20
_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# IBM's mainframe code pages are read only when they are named.
_ALL = chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME
# A line with a few accents would fit any regional encoding.
_A_LINE, _A_FEW = 200, 5
# English with a few signs such as "£" fits many about as well, and this one is the commonest.
_HEAD_START = {"cp1252": 1.1}
_DECLARATION = re.compile(rb"<\?xml[^>]*encoding|<meta[^>]*charset", re.IGNORECASE)
_DECLARED_WITHIN = 4096
_SHIFT = b"\x1b$"  # ISO 2022 writes Japanese and Korean in ASCII bytes.


def telling_sample(stream: IO[bytes], unreadable: tuple[type[Exception], ...]) -> bytes:
    """The first block of a file that is more than ASCII, since an accent may come late."""
    head = stream.read(SAMPLE_BYTES)
    if not head.isascii() or _SHIFT in head or b"\0" in head:
        return head
    with suppress(*unreadable):  # The reader gets that far itself, and reports it there.
        while block := stream.read(SAMPLE_BYTES):
            if not block.isascii():
                return head[:_DECLARED_WITHIN] + block
    return head


def detect_encoding(sample: bytes, named: str | None = None) -> str | None:
    """The encoding of a file with this sample, or None if it is not text.

    One that the user `named` holds unless the file shows itself to be Unicode.
    """
    is_utf_8 = _is_mostly_utf_8(sample)
    if is_utf_8 and not sample.isascii():
        return "utf-8"
    if named and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return named
    if is_utf_8 and _SHIFT not in sample:
        return "utf-8"
    n_accents = len(sample) - len(sample.decode("ascii", "ignore"))
    says_enough = len(sample) > _A_LINE or n_accents > _A_FEW or _SHIFT in sample
    is_declared = _DECLARATION.search(sample[:_DECLARED_WITHIN])
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=_ALL,
        max_bytes=len(sample),
        include_encodings=None if is_declared or says_enough else _USUAL,
        no_match_encoding=None,
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda g: g["confidence"] * _HEAD_START.get(str(g["encoding"]), 1))
    return best["encoding"]


def _is_mostly_utf_8(sample: bytes) -> bool:
    """One damaged character is a broken record. It must not turn every "ü" of a file into "Ã¼"."""
    text, n_read = codecs.utf_8_decode(sample, "ignore", len(sample) < SAMPLE_BYTES)
    n_valid = len(text.encode())
    return 2 * (n_read - n_valid) <= n_valid - len(text) and sample.count(0) <= len(sample) / 100
