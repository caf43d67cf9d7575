"""JSON Lines: a document a line, with offsets in characters of its `text`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from kpx_spacy.annotation.annotating import GENERATOR, Idiom, chunks_of, idioms_of, keyphrases_of

# JSON allows these in a string, but many programs end a line there.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write(docs: Iterable[Doc], *, all_spans: bool = False) -> Iterator[str]:
    for doc in docs:
        record = _record(doc)
        if all_spans:
            record["spans"] = [_span(span, phraseness=score) for span, score in doc._.phraseness]
        yield json.dumps(record, ensure_ascii=False).translate(_LINE_ENDS) + "\n"


def _record(doc: Doc) -> dict[str, Any]:
    return {
        "generator": GENERATOR,
        "id": doc.user_data["id"],
        "meta": doc.user_data["meta"],
        "text": doc.text,
        "idioms": list(map(_idiom, idioms_of(doc))),
        "chunks": [
            _span(span, confidence=confidence, phraseness=phraseness)
            for span, confidence, phraseness in chunks_of(doc)
        ],
        "keyphrases": [
            {"text": text, "score": float(f"{score:.6g}"), "spans": list(map(_span, spans))}
            for text, score, spans in keyphrases_of(doc)
        ],
    }


def _idiom(idiom: Idiom) -> dict[str, Any]:
    return _span(idiom.span, confidence=idiom.confidence) | {
        "citation": idiom.citation,
        "listed": idiom.is_listed,
        "members": [_span(idiom.span.doc[token.i : token.i + 1]) for token in idiom.span._.members],
    }


def _span(span: Span, **scores: float | None) -> dict[str, Any]:
    # The best phrases differ in the fifth decimal.
    rounded = {name: score if score is None else round(score, 6) for name, score in scores.items()}
    return {"start": span.start_char, "end": span.end_char, "text": span.text, **rounded}
