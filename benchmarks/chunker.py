"""The chunker's F1 on gold expressions beside raw npmi's.

python -m benchmarks.chunker streusle.dev.jsonl [--npmi]
python -m benchmarks.chunker parseme-de.dev.jsonl --lang de --npmi --sentences 100
"""

import argparse
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from benchmarks.baselines import MAX_WORDS
from benchmarks.gold_chunks import at_best_threshold, count_gold, read_gold_sentences
from kpx_spacy.chunker.component import Chunker
from kpx_spacy.mlm.evidence import Phraseness
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.text.spans import Spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="JSON Lines with words, spaces and mwes")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--model")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--sentences", type=int, help="a seeded sample")
    parser.add_argument("--longest", type=int, help="leave out sentences with more words")
    parser.add_argument("--with-gold", action="store_true", help="and those with no expression")
    parser.add_argument("--npmi", action="store_true", help="ten times slower than the chunker")
    args = parser.parse_args()

    nlp = spacy.blank(args.lang)
    settings = {"model": args.model, "device": args.device, "precision": args.precision}
    chunker = nlp.add_pipe("mlm_chunker", config=settings)
    docs = [
        doc
        for doc in read_gold_sentences(args.gold, nlp.vocab)
        if len(doc) <= (args.longest or len(doc)) and (doc.spans["chunks"] or not args.with_gold)
    ]
    if sample := docs[: args.sentences]:
        print(f"{len(sample)} sentences, {sum(map(len, sample))} words, {count_gold(sample)} gold")
        report_chunker(nlp, chunker, sample)
        if args.npmi:
            report_npmi(chunker, sample)


def without_spans(doc: Doc) -> Doc:
    copy = doc.copy()
    copy.spans.clear()
    return copy


def report_chunker(nlp: Language, chunker: Chunker, docs: list[Doc]) -> None:
    scores = nlp.evaluate([Example(without_spans(doc), doc) for doc in docs])
    print_row("chunker", *(scores[f"spans_chunks_{name}"] for name in "fpr"), chunker.threshold)


def report_npmi(chunker: Chunker, docs: list[Doc]) -> None:
    batch, npmi = DocBatch(docs), Phraseness()
    prober, starts = chunker.prober(batch), batch.all_spans(range(2, MAX_WORDS + 1))
    evidence = prober.span_evidence(npmi, starts)
    scores = np.concatenate([npmi.score(evidence[length], length) for length in starts])
    lengths = np.repeat(list(starts), [len(own) for own in starts.values()])
    first = np.concatenate(list(starts.values()))
    spans = Spans(batch.text, first, first + lengths)
    print_row("npmi at its best threshold", *at_best_threshold(spans, scores, batch))


def print_row(name: str, f1: float, precision: float, recall: float, threshold: float) -> None:
    print(f"{name:28}F1 {f1:.3f}  P {precision:.3f}  R {recall:.3f}  threshold {threshold:.3f}")


if __name__ == "__main__":
    main()
