"""The chunker's F1 on gold expressions beside raw npmi's, and its speed beside the plain baseline.

python -m benchmarks.chunker streusle.dev.jsonl [--npmi] [--speed-words 300]
python -m benchmarks.chunker parseme-de.dev.jsonl --lang de --npmi --sentences 100
"""

import argparse
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from benchmarks.baselines import MAX_WORDS, plain_words_per_second, timed
from kpx_spacy.evaluation.gold_chunks import at_best_threshold, count_gold, read_gold_sentences
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.mlm.chunking.candidates import Candidates
from kpx_spacy.mlm.evidence import Phraseness
from kpx_spacy.pipeline.chunker import Chunker, read_candidates
from kpx_spacy.pipeline.probing import DocWords


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="JSON Lines with words, spaces and mwes")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--model")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--sentences", type=int, help="a seeded sample; 0 measures only speed")
    parser.add_argument("--longest", type=int, help="leave out sentences with more words")
    parser.add_argument("--with-gold", action="store_true", help="and those with no expression")
    parser.add_argument("--npmi", action="store_true", help="ten times slower than the chunker")
    parser.add_argument("--speed-words", type=int, default=300, help="0 measures only quality")
    args = parser.parse_args()

    nlp = spacy.blank(args.lang)
    settings = {"model": args.model, "device": args.device, "precision": args.precision}
    chunker = nlp.add_pipe("mlm_chunker", config=settings)
    nlp("Warm up.")
    docs = [
        doc
        for doc in read_gold_sentences(args.gold, nlp.vocab)
        if len(doc) <= (args.longest or len(doc)) and (doc.spans["chunks"] or not args.with_gold)
    ]
    if sample := docs[: args.sentences]:
        print(f"{len(sample)} sentences, {sum(map(len, sample))} words, {count_gold(sample)} gold")
        report_chunker(nlp, chunker, sample)
        if args.npmi:
            report_npmi(nlp, chunker, sample)
    if args.speed_words:
        n_sentences = np.searchsorted(np.cumsum([len(doc) for doc in docs]), args.speed_words) + 1
        report_speed(nlp, chunker, docs[:n_sentences])


def without_spans(doc: Doc) -> Doc:
    copy = doc.copy()
    copy.spans.clear()
    return copy


def report_chunker(nlp: Language, chunker: Chunker, docs: list[Doc]) -> None:
    scores = nlp.evaluate([Example(without_spans(doc), doc) for doc in docs])
    print_row("chunker", *(scores[f"spans_chunks_{name}"] for name in "fpr"), chunker.threshold)


def report_npmi(nlp: Language, chunker: Chunker, docs: list[Doc]) -> None:
    batch, npmi = DocWords(docs), Phraseness()
    prober, starts = chunker.prober(batch), batch.all_spans(range(2, MAX_WORDS + 1))
    evidence = prober.span_evidence(npmi, starts)
    scores = np.concatenate([npmi.score(evidence[length], length) for length in starts])
    words = read_candidates(batch, prober.alignment, nlp).words
    lengths = np.repeat(list(starts), [len(own) for own in starts.values()])
    spans = Candidates(words, np.concatenate(list(starts.values())), lengths)
    print_row("npmi at its best threshold", *at_best_threshold(spans, scores, batch))


def print_row(name: str, f1: float, precision: float, recall: float, threshold: float) -> None:
    print(f"{name:28}F1 {f1:.3f}  P {precision:.3f}  R {recall:.3f}  threshold {threshold:.3f}")


def report_speed(nlp: Language, chunker: Chunker, docs: list[Doc]) -> None:
    engine, n_words = chunker.models["model"].engine, sum(map(len, docs))
    passes_before = engine.n_passes
    _, seconds = timed(lambda: list(nlp.pipe(map(without_spans, docs))))
    sentences = [Sentence([t.text for t in d], [bool(t.whitespace_) for t in d]) for d in docs]
    ours, plain = n_words / seconds, plain_words_per_second(engine.model, engine.device, sentences)
    print(
        f"{n_words} words, {engine.identity.precision} on {engine.device}, "
        f"{torch.get_num_threads()} threads: chunker {ours:.1f} words/s "
        f"({(engine.n_passes - passes_before) / n_words:.2f} passes a word), "
        f"plain baseline {plain:.1f} words/s, ratio {ours / plain:.1f}"
    )


if __name__ == "__main__":
    main()
