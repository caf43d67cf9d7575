"""The chunker's three stages. Each is a logistic regression that corrects the one before."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from kpx_spacy.chunker.candidates import ChunkSpans, is_symbol, word_kinds
from kpx_spacy.chunker.features import (
    Features,
    kinds_by_place,
    masked_span_features,
    masked_word_features,
    surface_features,
)
from kpx_spacy.chunker.packing import packed_probes
from kpx_spacy.mlm.probes import LogProbs

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
INTERCEPT, EARLIER_STAGE = "intercept", "earlier stage"
# The probability after the second stage that earns a span a masking of its own. Longer spans need
# less, since that evidence moves them further.
_SHORTLIST_PAIRS, _SHORTLIST_LONGER = 0.1, 0.06


@dataclass(frozen=True)
class Weights:
    """Log-odds by feature name. Only `word_kinds` is tied to a language."""

    credit: str
    threshold: float
    surface: dict[str, float]
    masked_words: dict[str, float]
    masked_span: dict[str, float]
    word_kind_language: str
    word_kinds: dict[str, dict[str, float]]  # by kind, then by its place in or beside the span


@functools.cache
def read_weights(path: Path = WEIGHTS_FILE) -> Weights:
    return Weights(**json.loads(path.read_text(encoding="utf-8")))


def confidences(spans: ChunkSpans, log_probs: LogProbs, weights: Weights) -> np.ndarray:
    """The probability that each span is a chunk; NaN where the model cannot judge an end of it."""
    alone = probe_words(spans, log_probs)
    log_odds = surface_log_odds(spans, weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        log_odds = weigh(masked_word_features(spans, alone), weights.masked_words, log_odds)
    listed = shortlist(spans, log_odds)
    whole = probe_spans(spans[listed], log_probs)
    features = masked_span_features(spans[listed], alone, whole, log_odds[listed])
    log_odds[listed] = weigh(features, weights.masked_span, log_odds[listed])
    return expit(log_odds)


def surface_log_odds(spans: ChunkSpans, weights: Weights) -> np.ndarray:
    log_odds = weigh(surface_features(spans), weights.surface)
    if spans.text.lang == weights.word_kind_language:
        rows = [{}, *(weights.word_kinds.get(kind, {}) for kind in word_kinds(spans.text)[0])]
        for place, kinds in kinds_by_place(spans):
            log_odds += np.array([row.get(place, 0.0) for row in rows])[kinds]
    return log_odds


def shortlist(spans: ChunkSpans, log_odds: np.ndarray) -> np.ndarray:
    """The indices of the spans that go on to the third stage."""
    needed = np.where(spans.length == 2, _SHORTLIST_PAIRS, _SHORTLIST_LONGER)
    return np.flatnonzero(expit(log_odds) >= needed)


def probe_words(spans: ChunkSpans, log_probs: LogProbs) -> np.ndarray:
    """Each word's log-probability with its neighbours visible; NaN for punctuation."""
    real = np.flatnonzero(~is_symbol(spans.text))
    alone = np.full(len(spans.text), np.nan)
    alone[real] = log_probs(packed_probes(real, np.ones_like(real), spans.alignment)[:, 0])
    return alone


def probe_spans(spans: ChunkSpans, log_probs: LogProbs) -> np.ndarray:
    """The log-probabilities of each span's first and last word, with the whole span masked."""
    return log_probs(packed_probes(spans.start, spans.length, spans.alignment))


def weigh(
    features: Features, weights: dict[str, float], earlier: np.ndarray | None = None
) -> np.ndarray:
    """A stage's log-odds, from its features and the log-odds of the stage before."""
    start = weights[INTERCEPT] + (0 if earlier is None else weights[EARLIER_STAGE] * earlier)
    return np.asarray(sum((weights[name] * column for name, column in features), start))
