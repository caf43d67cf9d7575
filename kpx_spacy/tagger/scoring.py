"""Scoring a document's key phrases as a set, however often each occurs."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from kpx_spacy.text.variants import common_form


def word_keys(words: Doc | Span) -> tuple[str, ...]:
    """What a phrase shares with its other cases and inflections."""
    common = common_form(words.vocab.lang)
    return tuple(common(token.text) for token in words if not token.is_space)


def score_keyphrases(examples: Iterable[Example], *, spans_key: str, **cfg: Any) -> dict[str, Any]:
    score = PRFScore()
    for example in examples:
        if spans_key in example.reference.spans:
            docs = (example.predicted, example.reference)
            score.score_set(*(set(map(word_keys, doc.spans.get(spans_key, ()))) for doc in docs))
    values = {"p": score.precision, "r": score.recall, "f": score.fscore}
    return {f"spans_{spans_key}_{name}": value for name, value in values.items()}
