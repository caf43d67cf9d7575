"""Untidy copies of training examples, so that a head copes with tweets and transcripts."""

import random
from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example


def with_untidy_copy(nlp: Language, example: Example, *, level: float) -> Iterator[Example]:
    """The example, and at this rate a copy in lower case, or spaced and unpunctuated, or both."""
    yield example
    if random.random() >= level:
        return
    is_lower, is_spaced = random.choice([(True, False), (True, True), (False, True)])
    doc = example.reference
    inside = {i for group in doc.spans.values() for s in group for i in range(s.start, s.end)}
    loses_marks = is_spaced and random.random() < 0.5
    kept = [token for token in doc if token.i in inside or not (loses_marks and token.is_punct)]
    if not kept:
        return
    words = [token.lower_ if is_lower else token.text for token in kept]
    spaces = [(is_spaced and not token.is_space) or bool(token.whitespace_) for token in kept]
    predicted = Doc(nlp.vocab, words=words, spaces=spaces)
    reference, place = predicted.copy(), {token.i: index for index, token in enumerate(kept)}
    for key, group in doc.spans.items():
        reference.spans[key] = [
            Span(reference, place[s.start], place[s.end - 1] + 1, s.label_, kb_id=s.kb_id_)
            for s in group
            if len(s)
        ]
    yield Example(predicted, reference)
