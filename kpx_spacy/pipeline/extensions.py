"""Values on spans, kept in a Doc as plain arrays and shown through extensions.

The arrays hold character offsets and a hash of the text. So they survive serialisation and
retokenising, and read as None in a Doc with another text, such as one from `Span.as_doc`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc, Span, Token

from kpx_spacy.arrays import find_sorted
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.records import Keyphrase, Ranked

FORMAT_VERSION = 1

# `Doc.text` is built anew on each access, which would make a loop over spans quadratic.
_text_hashes: WeakKeyDictionary[Doc, int] = WeakKeyDictionary()


def add_span_extension(attr: str) -> None:
    """Register `span._.<attr>`."""
    _add_extension(Span, attr, partial(_span_value, attr))


def add_score_extensions(attr: str) -> None:
    """Register `span._.<attr>` and `doc._.<attr>`."""
    add_span_extension(attr)
    _add_extension(Doc, attr, partial(_ranked_spans, attr), partial(_set_ranked_spans, attr))


def add_span_getter(attr: str, getter: Callable[[Span], Any]) -> None:
    """Register `span._.<attr>` for what a Doc holds outside its user data."""
    _add_extension(Span, attr, partial(getter))


def add_word_extension(attr: str) -> None:
    """Register `token._.<attr>`, which gives a list."""
    _add_extension(Token, attr, partial(_word_value, attr))


def add_keyphrase_extension(attr: str) -> None:
    """Register `doc._.<attr>`, which gives a list of `Keyphrase`."""
    _add_extension(Doc, attr, partial(_keyphrases, attr), partial(_set_keyphrases, attr))


def store_values(
    doc: Doc, attr: str, start_chars: np.ndarray, end_chars: np.ndarray, values: np.ndarray | list
) -> None:
    """Set all values of an extension at once. A list must be in the order of the text."""
    bounds = start_chars << 32 | end_chars
    if isinstance(values, np.ndarray):
        order = np.argsort(bounds)
        bounds, values = bounds[order], values[order]
    _store(doc, attr, bounds=bounds, values=values)


def store_keyphrases(
    doc: Doc, attr: str, keyphrases: list[tuple[str, float, list[tuple[int, int]]]]
) -> None:
    """Set the keyphrases, best first: text, score, and the character offsets of each span."""
    _store(doc, attr, keyphrases=keyphrases)


def _store(doc: Doc, attr: str, **data: Any) -> None:
    doc.user_data[f"kpx.{attr}"] = {"format": FORMAT_VERSION, "text_hash": _text_hash(doc), **data}


def _add_extension(
    owner: type[Doc | Span | Token], attr: str, getter: partial, setter: partial | None = None
) -> None:
    if not owner.has_extension(attr):
        owner.set_extension(attr, getter=getter, setter=setter)
        return
    existing: Callable | None = owner.get_extension(attr)[2]
    if getattr(existing, "func", None) is not getter.func:
        raise KpxError(
            f"The extension {owner.__name__}._.{attr} is already in use. "
            'Choose another name with the setting "attr" (for the chunker, "spans_key").'
        )


def _text_hash(doc: Doc) -> int:
    if doc not in _text_hashes:
        _text_hashes[doc] = hash_string(doc.text)
    return _text_hashes[doc]


def _stored(doc: Doc, attr: str) -> dict[str, Any] | None:
    stored = doc.user_data.get(f"kpx.{attr}")
    if stored and stored["format"] > FORMAT_VERSION:
        raise KpxError(f"A later kpx_spacy wrote this Doc's {attr!r}. Upgrade to read it.")
    return stored if stored and stored["text_hash"] == _text_hash(doc) else None


def _value_at(doc: Doc, attr: str, start_char: int, end_char: int) -> Any:
    if (stored := _stored(doc, attr)) is None:
        return None
    place = int(find_sorted(stored["bounds"], np.array(start_char << 32 | end_char)))
    return stored["values"][place] if place >= 0 else None


def _span_value(attr: str, span: Span) -> float | None:
    # By its tokens: a Span from before a merge keeps its old offsets, but shows other words.
    span = span.doc[span.start : span.end]
    value = _value_at(span.doc, attr, span.start_char, span.end_char)
    return None if value is None else float(value)


def _word_value(attr: str, token: Token) -> list | None:
    value = _value_at(token.doc, attr, token.idx, token.idx + len(token))
    return None if value is None else list(value)


def _ranked_spans(attr: str, doc: Doc) -> list[tuple[Span, float]] | None:
    if (stored := _stored(doc, attr)) is None:
        return None
    order = np.argsort(-stored["values"], kind="stable")
    spans = (doc.char_span(*divmod(key, 1 << 32)) for key in stored["bounds"][order].tolist())
    scored = zip(spans, stored["values"][order].tolist(), strict=True)
    return Ranked((span, score) for span, score in scored if span is not None)


def _set_ranked_spans(attr: str, doc: Doc, records: list[dict] | None) -> None:
    """For `Doc.from_json`."""
    doc.user_data.pop(f"kpx.{attr}", None)
    if records is not None:
        start, end = (np.array([r[key] for r in records], np.int64) for key in ("start", "end"))
        store_values(doc, attr, start, end, np.array([record["score"] for record in records]))


def _set_keyphrases(attr: str, doc: Doc, records: list[dict] | None) -> None:
    """For `Doc.from_json`."""
    doc.user_data.pop(f"kpx.{attr}", None)
    if records is not None:
        keyphrases = [
            (record["text"], record["score"], [(at["start"], at["end"]) for at in record["spans"]])
            for record in records
        ]
        store_keyphrases(doc, attr, keyphrases)


def _keyphrases(attr: str, doc: Doc) -> list[Keyphrase] | None:
    if (stored := _stored(doc, attr)) is None:
        return None
    return Ranked(
        # Retokenising can have merged a span's edge into a longer token.
        Keyphrase(text, score, [span for pair in bounds if (span := doc.char_span(*pair))])
        for text, score, bounds in stored["keyphrases"]
    )
