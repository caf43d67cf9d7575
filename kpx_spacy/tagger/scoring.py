"""Scoring key phrases as a set for each document, and expressions by their members."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from kpx_spacy.tagger.gaps import member_tokens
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


def score_members(examples: Iterable[Example], *, spans_key: str, **cfg: Any) -> dict[str, Any]:
    """A find is right by overlap if it shares a member with an expression that no other has hit."""
    overlap, exact, same_citations = PRFScore(), PRFScore(), []
    for example in examples:
        if spans_key not in example.reference.spans:
            continue
        found = {_characters(span): span for span in example.predicted.spans.get(spans_key, ())}
        missed = {_characters(span): span for span in example.reference.spans[spans_key]}
        exact.score_set(set(found), set(missed))
        for characters, span in found.items():
            hit = max(missed, key=lambda other: len(other & characters), default=frozenset())
            if hit.isdisjoint(characters):
                overlap.fp += 1
                continue
            overlap.tp += 1
            if wanted := missed.pop(hit).kb_id_:
                same_citations.append(wanted == span.kb_id_)
        overlap.fn += len(missed)
    values = {
        "p": overlap.precision,
        "r": overlap.recall,
        "f": overlap.fscore,
        "exact_f": exact.fscore,
        "citation_acc": sum(same_citations) / len(same_citations) if same_citations else None,
    }
    return {f"spans_{spans_key}_{name}": value for name, value in values.items()}


def _characters(span: Span) -> frozenset[int]:
    """The places of its members' characters, which no tokeniser changes."""
    return frozenset(t.idx + place for t in member_tokens(span) for place in range(len(t)))
