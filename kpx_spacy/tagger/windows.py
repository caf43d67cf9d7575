"""Windows of a Doc for spacy-transformers, which drops whatever exceeds the model's limit."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc, Span

from kpx_spacy.arrays import running_total

_OVERLAP = 1 / 4


def fitting_windows(docs: Iterable[Doc], max_bytes: int) -> list[list[Span]]:
    """They fit whatever the tokenizer and the script, since no piece is shorter than a byte."""
    return [_windows(doc, max_bytes) for doc in docs]


def _windows(doc: Doc, size: int) -> list[Span]:
    offsets = running_total([len(token.text_with_ws.encode()) for token in doc])
    windows: list[Span] = []
    start = end = 0
    while end < len(doc):
        end = max(int(np.searchsorted(offsets, offsets[start] + size, "right")) - 1, start + 1)
        windows.append(doc[start:end])
        start = end - int((end - start) * _OVERLAP)
    return windows
