"""The default phrase list beside `--max-contexts all`, and beside the thesis's npmi.

python -m benchmarks.phrases [--since 1978] [--sampling] [--lexicon FILE] [--work DIR]

With a list of known expressions, each ranking's hits in its top 200 are counted.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from kpx_spacy import rank_corpus
from kpx_spacy.readers.demo import write_addresses
from kpx_spacy.readers.phrase_lists import read_phrase_list

_TOP = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="default: the State of the Union addresses up to 2021")
    parser.add_argument("--since", type=int, default=2001)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--lexicon", type=Path)
    parser.add_argument("--work", type=Path, help="a folder that keeps the store")
    parser.add_argument("--sampling", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = args.corpus or Path(scratch, "addresses.jsonl")
        if not args.corpus:
            write_addresses(corpus, args.since, 2021)
        out = args.work or Path(scratch, "out")

        def rank(**settings: object) -> pd.DataFrame:
            return rank_corpus(
                corpus, out, lang=args.lang, device=args.device, lists="phrases", **settings
            ).phrases

        default = rank()
        if args.sampling:
            exhaustive = rank(max_contexts="all")
            for top in (min(size, len(default)) for size in (200, 500)):
                shared = set(default["phrase"][:top]) & set(exhaustive["phrase"][:top])
                print(f"Top {top} shared with --max-contexts all: {len(shared) / top:.1%}")
        if args.lexicon:
            known = {phrase.lower() for phrase in read_phrase_list(args.lexicon)}
            npmi = rank(phraseness="npmi", max_words=4)
            for name, table in (("default", default), ("npmi", npmi)):
                hits = known_at_top(table, known)
                print(f"{name}: {len(hits)} known expressions in the top {_TOP}: {', '.join(hits)}")


def known_at_top(table: pd.DataFrame, known: set[str]) -> list[str]:
    """The known expressions among the best alphabetic phrases of two to four words."""
    phrases = table["phrase"][table["words"] <= 4].str.lower()
    top = phrases[phrases.str.replace(" ", "").str.isalpha()][:_TOP]
    return top[top.isin(known)].tolist()


if __name__ == "__main__":
    main()
