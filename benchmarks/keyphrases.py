"""Quality and speed of every document keyphrase method, beside YAKE, KeyBERT and PyTextRank.

    python -m benchmarks.keyphrases inspec.valid.jsonl --documents 100

The file has a record a line, with `text` and `keyphrases`. A system is a method, a peer, or
"untagged" for the default with no tagger. Speed includes tagging, and no loading.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import srsly

from benchmarks.keyphrases_systems import PEERS, TAGGER, TOP_N, System, ours, pipeline
from benchmarks.table import rounded
from kpx_spacy.evaluation.documents import evaluate_documents
from kpx_spacy.keyphrases.registry import all_methods


def main() -> None:
    systems = [*all_methods(), "untagged", *PEERS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--systems", nargs="+", choices=systems, default=systems)
    parser.add_argument("--documents", type=int, help="only the first so many")
    parser.add_argument("--model", help="in place of each method's own")
    parser.add_argument("--diversity", type=float, default=0.0)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    args = parser.parse_args()
    records = list(islice(srsly.read_jsonl(args.data), args.documents))
    texts, golds = ([record[field] for record in records] for field in ("text", "keyphrases"))
    clock = time.process_time if args.cpu_time else time.perf_counter

    print(f"| {len(texts)} documents | Micro F1@5, 10, 15 | Macro | MAP@{TOP_N} | Documents/s |")
    print("| --- | --- | --- | --: | --: |")
    for name in args.systems:
        system = build(name, model=args.model, diversity=args.diversity)
        system(["Loading the weights takes time."])
        start = clock()
        rankings = system(texts)
        speed = len(texts) / (clock() - start)
        scores = evaluate_documents(rankings, golds)
        micro, macro = (
            ", ".join(f"{100 * cut.f1:.1f}" for cut in cuts.values())
            for cuts in (scores.micro, scores.macro)
        )
        average_precision = f"{100 * scores.mean_average_precision:.1f}"
        print(
            f"| {name} | {micro} | {macro} | {average_precision} | {rounded(speed)} |", flush=True
        )


def build(name: str, **settings) -> System:
    if name in PEERS:
        return PEERS[name]()
    if name == "untagged":
        return ours(pipeline(None), **settings)
    return ours(pipeline(TAGGER), method=name, **settings)


if __name__ == "__main__":
    main()
