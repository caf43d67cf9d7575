"""Which encoding a file is in."""

import codecs
import re

import chardet

SAMPLE_BYTES = 1 << 20
_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# What Excel and editors save in elsewhere. A line with a few accents would fit any of them.
_REGIONAL = [
    *(f"cp{number}" for number in (850, 874, 932, 949, 1250, 1251, *range(1253, 1259))),
    *("mac-roman", "iso8859-2", "koi8-r", "euc-jp", "gb18030", "big5"),
]
_A_LINE, _A_FEW = 200, 5
# English with a few signs such as "£" fits many about as well, and this one is the commonest.
_HEAD_START = {"cp1252": 1.1}
_DECLARATION = re.compile(rb"<\?xml[^>]*encoding|<meta[^>]*charset", re.IGNORECASE)


def detect_encoding(head: bytes, named: str | None = None) -> str | None:
    """The encoding of a file that starts with `head`, or None if it is not text.

    One that the user `named` holds unless the file shows itself to be Unicode.
    """
    is_utf_8, is_declared = _is_mostly_utf_8(head), _DECLARATION.search(head[:4096])
    if is_utf_8 and not head.isascii():
        return "utf-8"
    if named and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return named
    # A long file's first accent may come after the sample.
    if is_utf_8 and not (is_declared and len(head) == SAMPLE_BYTES):
        return "utf-8"
    n_accents = len(head) - len(head.decode("ascii", "ignore"))
    choices = _USUAL + _REGIONAL if len(head) > _A_LINE or n_accents > _A_FEW else _USUAL
    guesses = chardet.detect_all(
        head,
        ignore_threshold=True,
        max_bytes=SAMPLE_BYTES,
        include_encodings=None if is_declared else choices,
        no_match_encoding=None,
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda g: g["confidence"] * _HEAD_START.get(str(g["encoding"]), 1))
    return best["encoding"]


def _is_mostly_utf_8(head: bytes) -> bool:
    """One damaged character is a broken record. It must not turn every "ü" of a file into "Ã¼"."""
    text, n_read = codecs.utf_8_decode(head, "ignore", len(head) < SAMPLE_BYTES)
    n_valid = len(text.encode())
    return 2 * (n_read - n_valid) <= n_valid - len(text) and head.count(0) <= len(head) / 100
