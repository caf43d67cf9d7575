"""Which encoding a file is in."""

import charset_normalizer

SAMPLE_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def detect_encoding(head: bytes) -> str | None:
    """The encoding of a file that starts with `head`, of at most SAMPLE_BYTES."""
    if len(head) == SAMPLE_BYTES:
        head = _whole_characters(head)
    match = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS).best()
    return match.encoding if match else None


def _whole_characters(head: bytes) -> bytes:
    end = len(head)
    while end > 4 and not head[end - 2 : end].isascii():
        end -= 4
    return head[:end]
