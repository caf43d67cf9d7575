"""A Doc's ranked lists: Spans in Python, and character offsets in `Doc.to_json`."""

import sys
from typing import Any, NamedTuple, NoReturn

import srsly
from spacy.tokens import Span


class Keyphrase(NamedTuple):
    """A phrase in its most frequent spelling, and every place where a variant of it stands."""

    text: str
    score: float
    spans: list[Span]


class Ranked(list):
    """Keyphrases or pairs of a Span and its score, which become plain records for `Doc.to_json`.

    That method has no hook: it gets a fresh list from the extension, asks srsly whether it can be
    serialised, and returns the same list. So srsly's first question is the moment to convert it.
    """

    def __getattr__(self, name: str) -> NoReturn:
        if sys._getframe(1).f_code is srsly.is_json_serializable.__code__:
            self[:] = map(_record, self)
        raise AttributeError(name)


def _record(entry: Keyphrase | tuple[Span, float] | dict[str, Any]) -> dict[str, Any]:
    match entry:
        case Keyphrase(text, score, spans):
            return {"text": text, "score": score, "spans": list(map(_offsets, spans))}
        case (span, score):
            return {"text": span.text, **_offsets(span), "score": score}
    return entry


def _offsets(span: Span) -> dict[str, int]:
    return {"start": span.start_char, "end": span.end_char}
