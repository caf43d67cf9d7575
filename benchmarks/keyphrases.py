"""Our default keyphrase method beside YAKE, KeyBERT and PyTextRank, which `kpx compare` lacks.

    python -m benchmarks.keyphrases inspec.valid.jsonl --limit 100

The file has a record a line, with `text` and `keyphrases`.
"""

import argparse
from pathlib import Path

from benchmarks.keyphrases_systems import PEERS, TAGGER, pipeline
from kpx_spacy import compare_methods


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--limit", type=int, help="only the first so many documents")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    args = parser.parse_args()
    systems = {"default": "default"} | {name: PEERS[name]() for name in args.peers}
    comparison = compare_methods(
        args.data, systems, pipeline=pipeline(TAGGER), limit=args.limit, cpu_time=args.cpu_time
    )
    print(comparison.as_table())


if __name__ == "__main__":
    main()
