"""Sentences with their multiword expressions marked, to fit and judge a chunker by."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.tagger.labels.gold import read_gold
from kpx_spacy.text.spans import Spans


class ChunkScore(NamedTuple):
    f1: float
    precision: float
    recall: float
    threshold: float


def read_gold_sentences(path: Path, vocab: Vocab, *, seed: int = 0) -> list[Doc]:
    """A Doc for each sentence, shuffled, with its contiguous expressions in `spans["chunks"]`."""
    docs, _ = read_gold(Path(path), vocab=vocab)
    return [docs[index] for index in np.random.default_rng(seed).permutation(len(docs))]


def is_gold(spans: Spans, batch: DocBatch) -> np.ndarray:
    gold = batch.spans_in_group("chunks", range(2, int(spans.length.max(initial=2)) + 1))
    found = [(spans.length == n) & np.isin(spans.start, starts) for n, starts in gold.items()]
    return np.any(found, axis=0)


def count_gold(docs: Sequence[Doc]) -> int:
    return sum(len({(span.start, span.end) for span in doc.spans["chunks"]}) for doc in docs)


def at_best_threshold(spans: Spans, scores: np.ndarray, batch: DocBatch) -> ChunkScore:
    """The best exact-span micro F1 that any threshold on these scores gives."""
    chosen = spans.best_without_overlap(scores, -np.inf)
    n_right, n_found = np.cumsum(is_gold(spans, batch)[chosen]), np.arange(1, len(chosen) + 1)
    n_gold = count_gold(batch.docs)
    f1 = 2 * n_right / (n_found + n_gold)
    best = f1.argmax()
    return ChunkScore(
        f1[best], n_right[best] / n_found[best], n_right[best] / n_gold, scores[chosen[best]]
    )
