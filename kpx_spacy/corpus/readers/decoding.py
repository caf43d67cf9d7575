"""Which encoding a file is in."""

import charset_normalizer.utils

SAMPLE_BYTES = 1 << 20
# Short texts fit dozens of code pages, so only those that people still save files in compete.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def detect_encoding(head: bytes, *, may_declare: bool = False) -> str | None:
    """The encoding of a file that starts with `head`, or None if it is not text that we know."""
    if len(head) == SAMPLE_BYTES:
        head = _whole_characters(head)
    declared = charset_normalizer.utils.any_specified_encoding(head) if may_declare else None
    if declared in (None, "utf_8") and b"\0" not in head and _is_utf_8(head):
        return "utf_8"  # Detection takes longer than reading a short file.
    # As in browsers, a page that declares Latin-1 means its superset.
    extra = [declared] if declared and declared not in ("latin_1", "ascii") else []
    match = charset_normalizer.from_bytes(
        _without_stray_bytes(head), cp_isolation=_ENCODINGS + extra, threshold=1.0
    ).best()
    if match is None or str(match).count("\0") > len(head) / 10:  # valid, but not text
        return None
    return match.encoding


def _is_utf_8(head: bytes) -> bool:
    return head.isascii() or len(head.decode(errors="ignore").encode()) == len(head)


def _whole_characters(head: bytes) -> bytes:
    """A sample must not end in the middle of a character."""
    end = len(head)
    while end > SAMPLE_BYTES - 4000 and not head[end - 2 : end].isascii():
        end -= 4
    return head[:end]


def _without_stray_bytes(head: bytes) -> bytes:
    """One cut-off character must not turn a UTF-8 file's every "ü" into Windows-1252's "Ã¼"."""
    valid = head.decode(errors="ignore")
    cleaned = valid.encode()
    n_stray, n_continuing = len(head) - len(cleaned), len(cleaned) - len(valid)
    return cleaned if 2 * n_stray < n_continuing and b"\0" not in head[:1000] else head
