"""What some heads read from a Doc besides its words: its parse, or its layout."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from kpx_spacy.arrays import covered
from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.text.documents import LOOKS, Mark
from kpx_spacy.text.words import Words

PARSE = "parse"
LAYOUT = "layout"
"""Also the key of the span group that holds it."""
N_LAYOUT_FEATURES = len(LOOKS) + 2


def add_columns(batch: DocBatch, names: Iterable[str]) -> None:
    """Afterwards `batch.text.column(name)` has a row for each word."""
    for name in names:
        parts = map({PARSE: _arcs, LAYOUT: _layout}[name], batch.docs, batch.words, strict=True)
        batch.text.remember(name, partial(np.concatenate, list(parts)))


def set_layout(doc: Doc, marks: Iterable[Mark]) -> Doc:
    """Put a reader's marks into `doc.spans["layout"]`, each on the tokens that it touches."""
    doc.spans[LAYOUT] = [
        span
        for start, end, look in marks
        if (span := doc.char_span(start, end, look, alignment_mode="expand"))
    ]
    return doc


def hand_over_layout(examples: Sequence[Example]) -> list[Doc]:
    """Give predicted Docs the layout that only their references have. Returns those Docs."""
    return [
        set_layout(example.predicted, map(_mark, example.reference.spans[LAYOUT]))
        for example in examples
        if example.reference.spans.get(LAYOUT) and LAYOUT not in example.predicted.spans
    ]


def _mark(span: Span) -> Mark:
    return Mark(span.start_char, span.end_char, span.label_)


def _layout(doc: Doc, words: Words) -> np.ndarray:
    """Whether the word has each look, how early it comes, and its place from 0 to 1."""
    bounds: dict[str, list[tuple[int, int]]] = {look: [] for look in LOOKS}
    for span in doc.spans.get(LAYOUT, ()):
        check_choice(f"label in doc.spans[{LAYOUT!r}]", span.label_, LOOKS)
        bounds[span.label_].append((span.start, span.end))
    in_words = (np.searchsorted(words.token, np.reshape(own, (-1, 2))) for own in bounds.values())
    has_looks = [covered(own[:, 0], own[:, 1], len(words)) for own in in_words]
    place = np.arange(len(words))
    features = [*has_looks, (1 + place) ** -0.5, place / max(len(words), 1)]
    return np.stack(features, axis=1, dtype=np.float32)


def _arcs(doc: Doc, words: Words) -> np.ndarray:
    """The step to the word's syntactic head, and a number for their relation."""
    if len(words) and not doc.has_annotation("DEP"):
        raise KpxError(
            "This head reads dependency arcs, but the text is not parsed. Put a parser before the "
            "tagger, and list it in annotating_components, as configs/tagger-sasake.cfg does."
        )
    step, relation = doc.to_array(["HEAD", "DEP"])[words.token].astype(np.int64).T
    head = np.searchsorted(words.token, words.token + step, side="right") - 1
    return np.stack([np.maximum(head, 0) - np.arange(len(words)), relation], axis=1)
