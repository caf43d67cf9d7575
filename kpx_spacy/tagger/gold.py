"""What training examples say of the candidate spans."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from spacy.training import Example

from kpx_spacy.arrays import find_sorted
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.batch import LABEL, DocBatch
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.tagger.gaps import gaps_in
from kpx_spacy.tagger.heads.head import NO_PHRASE, UNKNOWN
from kpx_spacy.tagger.rows import MAX_PHRASE_WORDS, Rows

log = logging.getLogger(__name__)

_ENOUGH_TO_DETECT = 500  # characters


def negatives_key(spans_key: str) -> str:
    """A Doc with this group is only partly labelled: spans in neither group teach nothing."""
    return f"{spans_key}_negatives"


class Gold:
    """The spans of a batch's references, on the words of its predicted Docs."""

    def __init__(
        self, examples: Sequence[Example], batch: DocBatch, spans_key: str, labels: Sequence[str]
    ) -> None:
        self.documents = np.flatnonzero([spans_key in eg.reference.spans for eg in examples])
        self._is_partial = np.array([negatives_key(spans_key) in eg.y.spans for eg in examples])
        targets: dict[int, int] = {}
        for example, words, offset in zip(examples, batch.words, batch.doc_bounds, strict=False):
            for first, length, _ in _aligned(example, words.token, negatives_key(spans_key)):
                targets[_key(offset + first, length)] = NO_PHRASE
            for first, length, label in _aligned(example, words.token, spans_key):
                targets[_key(offset + first, length)] = label_number(label, labels)
        self._keys = np.array(sorted(targets), dtype=np.int64)
        self._targets = np.array([*(targets[key] for key in self._keys.tolist()), UNKNOWN])

    def targets(self, rows: Rows) -> np.ndarray:
        first = rows.word[rows.first]
        place = find_sorted(self._keys, _key(first, rows.length))
        is_stated = (place >= 0) | self._is_partial[rows.text.document[first]]
        return np.where(is_stated, self._targets[place], NO_PHRASE)


def label_number(label: str, labels: Sequence[str]) -> int:
    if label not in labels:
        raise KpxError(
            f"The tagger has no label {label!r}, only {', '.join(labels)}. "
            "Initialise it with examples that hold every label."
        )
    return labels.index(label)


def survey(examples: Iterable[Example], spans_key: str, max_words: int) -> tuple[list[str], int]:
    """The labels in the training data, if it has any spans, and the fewest words of a span."""
    labels: set[str] = set()
    lengths: Counter[int] = Counter()
    n_spans = 0
    for example in examples:
        if not (spans := example.reference.spans.get(spans_key)):
            continue
        n_spans += len(spans)
        words = read_words(example.predicted)
        for first, length, label in _aligned(example, words.token, spans_key):
            labels.add(label)
            if length <= max_words and not words.starts_sentence[first + 1 : first + length].any():
                lengths[length] += 1
    if n_spans and not lengths:
        raise KpxError(f"No training span is {max_words} words or less of one sentence.")
    if n_lost := n_spans - lengths.total():
        log.warning(
            "%d of %d training spans cannot be learnt: they split a token, cross a sentence's end, "
            "have a gap or have more than max_words = %d words.",
            *(n_lost, n_spans, max_words),
        )
    # A few expressions become one word in our tokens ("a lot" and "alot"), and set no precedent.
    usual = (length for length, count in lengths.items() if count >= 0.01 * lengths.total())
    return sorted(labels), min(usual, default=1)


def check_language(examples: Sequence[Example], lang: str) -> None:
    """The configs say English unless told otherwise, and so would train on an English model."""
    import py3langid

    text = " ".join(example.text[:_ENOUGH_TO_DETECT] for example in examples)
    if len(text) >= _ENOUGH_TO_DETECT and (detected := py3langid.classify(text)[0]) != lang:
        raise KpxError(
            f"The training texts seem to be in {detected!r}, but the model is the default for "
            f"{lang!r}. Pass --nlp.lang {detected} to `spacy train`, or --vars.tagger_lang "
            f"{detected} to a workflow. Or name the model."
        )


def _aligned(example: Example, tokens: np.ndarray, key: str) -> Iterable[tuple[int, int, str]]:
    """The first word, length and label of each span that falls on the predicted Doc's tokens."""
    spans = [span for span in example.reference.spans.get(key, ()) if not gaps_in(span)]
    if not spans:
        return
    if [token.orth for token in example.x] != [token.orth for token in example.y]:
        spans = example.get_aligned_spans_y2x(spans, allow_overlap=True)
    bounds = np.searchsorted(tokens, [(span.start, span.end) for span in spans]).tolist()
    for span, (first, end) in zip(spans, bounds, strict=True):
        if end > first:
            yield first, min(end - first, MAX_PHRASE_WORDS + 1), span.label_ or LABEL


def _key[Number: (int, np.ndarray)](first: Number, length: Number) -> Number:
    return first * (MAX_PHRASE_WORDS + 2) + length
