"""A tagger's F1 on gold chunks or key phrases.

python -m benchmarks.tagger streusle.dev.jsonl [--untidy]
python -m benchmarks.tagger held_out.spacy --pipeline training/model-last --thresholds
python -m benchmarks.tagger inspec.valid.jsonl --pipeline training/model-last --keyphrases
"""

import argparse
from pathlib import Path

import numpy as np
import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from benchmarks.chunker import print_row, without_spans
from benchmarks.gold_chunks import read_gold_sentences
from kpx_spacy.evaluation.matching import Matcher
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.tagger.component import PhraseTagger


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="what `kpx convert` reads, or writes")
    parser.add_argument("--pipeline", help="a trained one; else the shipped head")
    parser.add_argument("--lang", default="en", help="of the shipped head")
    parser.add_argument("--keyphrases", action="store_true", help="JSON Lines with keyphrases")
    parser.add_argument("--thresholds", action="store_true", help="try 0.05 to 0.95")
    parser.add_argument("--untidy", action="store_true", help="lower case, all tokens spaced")
    args = parser.parse_args()

    nlp = spacy.load(args.pipeline) if args.pipeline else spacy.blank(args.lang)
    tagger = nlp.get_pipe("phrase_tagger") if args.pipeline else nlp.add_pipe("phrase_tagger")
    tagger.initialize()
    if args.keyphrases:
        report_keyphrases(nlp, tagger.spans_key, list(srsly.read_jsonl(args.gold)))
        return
    if args.gold.suffix == ".spacy":
        docs = list(DocBin().from_disk(args.gold).get_docs(nlp.vocab))
    else:
        docs = read_gold_sentences(args.gold, nlp.vocab)
    thresholds = np.arange(1, 20) / 20 if args.thresholds else [tagger.threshold]
    report_spans(tagger, list(map(untidy, docs)) if args.untidy else docs, thresholds)


def untidy(doc: Doc) -> Doc:
    words, starts = [token.lower_ for token in doc], [token.is_sent_start for token in doc]
    copy = Doc(doc.vocab, words=words, sent_starts=starts)
    for key, group in doc.spans.items():
        copy.spans[key] = [Span(copy, span.start, span.end) for span in group]
    return copy


def report_spans(tagger: PhraseTagger, docs: list[Doc], thresholds: list[float]) -> None:
    examples = [Example(without_spans(doc), doc) for doc in docs]
    predicted = [example.predicted for example in examples]
    candidates = tagger.score_spans(DocBatch(predicted))
    print(f"{len(docs)} Docs, {sum(map(len, docs))} words")
    for threshold in thresholds:
        tagger.set_annotations(predicted, tagger.choose(candidates, threshold))
        scores = tagger.score(examples)
        values = (scores[f"spans_{tagger.spans_key}_{name}"] for name in "fpr")
        print_row("tagger", *values, threshold)


def report_keyphrases(nlp: Language, spans_key: str, records: list[dict]) -> None:
    """Sets of Porter-stemmed phrases. A gold phrase counts if its stems stand in the text."""
    matcher, counts = Matcher("stemmed", nlp.lang), []

    def keys(phrases: list[Doc] | list[Span]) -> set[tuple[str, ...]]:
        return set(matcher.keys(" ".join(token.text for token in words) for words in phrases))

    for record, doc in zip(records, nlp.pipe(r["text"] for r in records), strict=True):
        [text] = keys([doc])
        gold = keys(list(map(nlp.make_doc, record["keyphrases"])))
        present = {key for key in gold if f" {' '.join(key)} " in f" {' '.join(text)} "}
        found = keys(list(doc.spans[spans_key]))
        counts.append((len(found & present), len(found), len(present)))
    n_right, n_found, n_gold = np.sum(counts, axis=0)
    print(f"{len(records)} documents, {n_gold} present key phrases")
    threshold = nlp.get_pipe("phrase_tagger").threshold
    print_row(
        "micro", 2 * n_right / (n_found + n_gold), n_right / n_found, n_right / n_gold, threshold
    )


if __name__ == "__main__":
    main()
