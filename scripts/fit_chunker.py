"""Refit the weights of `mlm_chunker` on sentences with gold multiword expressions.

    python -m scripts.fit_chunker streusle.train.jsonl

The first stage needs no model and is fitted on every sentence; the others on a seeded sample.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import spacy
import typer
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.gold_chunks import at_best_threshold, is_gold, read_gold_sentences
from kpx_spacy.chunker import cascade, features
from kpx_spacy.chunker.candidates import ChunkSpans, find_candidates, word_kinds
from kpx_spacy.chunker.cascade import EARLIER_STAGE, INTERCEPT, Weights
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.probes import LogProbs
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.probing import DocProber

STREUSLE = (
    "Fitted by scripts/fit_chunker.py on the training split of STREUSLE 4.7 (Schneider et al. "
    "2014; Schneider and Smith 2015; Schneider et al. 2018; github.com/nert-nlp/streusle). "
    "Like that corpus, this file is under CC BY-SA 4.0 "
    "(creativecommons.org/licenses/by-sa/4.0)."
)
# The occurrences that earn a kind of word its own weights.
MIN_STOP_WORDS, MIN_ENDINGS = 20, 60
# Log-odds that let a whole unit beat its own stump more often. Cross-validated F1 stays the same.
BONUS_FOR_LONG_SPANS = 0.5


def regress(matrix: np.ndarray | sparse.csr_array, labels: np.ndarray) -> list[float]:
    """The intercept, then a weight for each column."""
    if len(set(labels.tolist())) < 2:
        raise SystemExit("Too few sentences: a stage has no right span, or no wrong one.")
    fitted = LogisticRegression(C=0.5, solver="newton-cholesky").fit(matrix, labels)
    return np.r_[fitted.intercept_, fitted.coef_[0]].round(3).tolist()


def fit_surface(spans: ChunkSpans, labels: np.ndarray, credit: str) -> Weights:
    names, kind_of_word = word_kinds(spans.text)
    columns = dict(features.surface_features(spans))
    counts = np.bincount(kind_of_word)
    kept = [
        number
        for number, kind in enumerate(names)
        if kind and counts[number] >= (MIN_ENDINGS if kind.startswith("-") else MIN_STOP_WORDS)
    ]
    places = dict(features.kinds_by_place(spans))
    one_hot = sparse.eye_array(len(names) + 1, format="csr")[:, np.add(kept, 1)]
    by_kind = sparse.hstack([one_hot[kinds] for kinds in places.values()])
    general = sparse.csr_array(np.column_stack(list(columns.values())))
    # Every span is also shown without the kinds of its words, as in any other language, so that
    # the general weights work by themselves.
    matrix = sparse.block_array([[general, by_kind], [general, None]], format="csr")
    fitted = regress(matrix, np.tile(labels, 2))
    rows = np.reshape(fitted[len(columns) + 1 :], (len(places), -1)).T.tolist()
    by_name = {
        names[number]: dict(zip(places, row, strict=True))
        for number, row in zip(kept, rows, strict=True)
    }
    surface = dict(zip([INTERCEPT, *columns], fitted, strict=False))
    return Weights(credit, 0.0, surface, {}, {}, spans.text.lang, by_name)


def fit_stage(named: features.Features, earlier: np.ndarray, labels: np.ndarray) -> dict:
    columns = {EARLIER_STAGE: earlier, **dict(named)}
    matrix = np.column_stack(list(columns.values()))
    usable = np.isfinite(matrix).all(axis=1)
    return dict(zip([INTERCEPT, *columns], regress(matrix[usable], labels[usable]), strict=True))


def fit_model_stages(
    weights: Weights, spans: ChunkSpans, labels: np.ndarray, log_probs: LogProbs
) -> Weights:
    alone = cascade.probe_words(spans, log_probs)
    log_odds = cascade.surface_log_odds(spans, weights)
    masked_words = fit_stage(features.masked_word_features(spans, alone), log_odds, labels)
    log_odds = cascade.weigh(features.masked_word_features(spans, alone), masked_words, log_odds)
    listed = cascade.shortlist(spans, log_odds)
    whole = cascade.probe_spans(spans[listed], log_probs)
    named = features.masked_span_features(spans[listed], alone, whole, log_odds[listed])
    masked_span = fit_stage(named, log_odds[listed], labels[listed])
    masked_span["long"] = round(masked_span["long"] + BONUS_FOR_LONG_SPANS, 3)
    return replace(weights, masked_words=masked_words, masked_span=masked_span)


def as_text(weights: Weights) -> str:
    """JSON with one line for each feature and each kind of word."""
    entries = []
    for name, value in asdict(weights).items():
        text = json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict):
            lines = (json.dumps({key: value[key]}, ensure_ascii=False)[1:-1] for key in value)
            text = "{\n    " + ",\n    ".join(lines) + "\n  }"
        entries.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def main(
    gold: Path,
    out: Path = cascade.WEIGHTS_FILE,
    lang: str = "en",
    model: str | None = None,
    sentences: int = 1500,
    credit: str = STREUSLE,
) -> None:
    nlp = spacy.blank(lang)
    docs = read_gold_sentences(gold, nlp.vocab)
    engine = shared_engine(model or default_model(lang), precision="fp32", lang=lang)

    def prepare(batch: DocBatch) -> tuple[ChunkSpans, np.ndarray, LogProbs]:
        prober = DocProber(batch, engine, reads_whole_windows=False)
        spans = find_candidates(batch.text, prober.alignment)
        return spans, is_gold(spans, batch), prober.log_probs

    spans, labels, _ = prepare(DocBatch(docs))
    weights = fit_surface(spans, labels, credit)
    spans, labels, log_probs = prepare(sample := DocBatch(docs[:sentences]))
    weights = fit_model_stages(weights, spans, labels, log_probs)
    best = at_best_threshold(spans, cascade.confidences(spans, log_probs, weights), sample)
    weights = replace(weights, threshold=int(100 * best.threshold) / 100)
    out.write_text(as_text(weights), encoding="utf-8")
    print(f"Wrote {out}. F1 {best.f1:.3f} on the sample, at the threshold {weights.threshold}.")


if __name__ == "__main__":
    typer.run(main)
