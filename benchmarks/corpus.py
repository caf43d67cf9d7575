"""Time `kpx rank` beside the plain baseline, and compare its top with `--max-contexts all`.

python -m benchmarks.corpus [--corpus PATH --lang de] [--lexicon FILE] [--work DIR]

The baseline is timed on a sample of the corpus's sentences. With a list of known expressions, the
default ranking's hits are counted beside those of the thesis's npmi.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.baselines import plain_words_per_second, timed
from benchmarks.samples import sample_sentences
from benchmarks.speed import read_texts
from kpx_spacy import Results
from kpx_spacy.corpus.demo import write_addresses
from kpx_spacy.corpus.readers.phrase_lists import read_phrase_list
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.devices import choose_device

_TOP = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", help="default: the State of the Union addresses, 2001 to 2021")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--sample-words", type=int, default=300)
    parser.add_argument("--lexicon", type=Path)
    parser.add_argument("--work", type=Path, help="a folder for the store; time with a new one")
    parser.add_argument("--steps", default="speed,sampling", help="which parts to run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = args.corpus or Path(scratch, "addresses.jsonl")
        if not args.corpus:
            write_addresses(corpus, 2001, 2021)
        out = args.work or Path(scratch, "out")

        def rank(*options: str) -> Results:
            command = ["rank", corpus, "--out", out, "--lang", args.lang, "--device", args.device]
            subprocess.run(
                [sys.executable, "-m", "kpx_spacy", *command, "--top=0", *options], check=True
            )
            return Results(out)

        results, seconds = timed(rank)
        default = results.phrases
        if "speed" in args.steps:
            sentences = sample_sentences(read_texts(corpus), args.lang, args.sample_words)
            plain = plain_words_per_second(
                default_model(args.lang), choose_device(args.device), sentences
            )
            n_tokens = sum(len(shard) for shard in results.corpus)
            print(
                f"kpx rank: {n_tokens:,} tokens in {seconds:.0f} s. Plain: {plain:.2f} a second. "
                f"Ratio: {n_tokens / seconds / plain:.0f}"
            )
        if "sampling" in args.steps:
            exhaustive = rank("--lists=phrases", "--max-contexts=all").phrases
            shared = set(default["phrase"][:_TOP]) & set(exhaustive["phrase"][:_TOP])
            print(f"Top {_TOP} shared with --max-contexts all: {len(shared) / _TOP:.1%}")
        if args.lexicon:
            known = {phrase.lower() for phrase in read_phrase_list(args.lexicon)}
            npmi = rank("--lists=phrases", "--phraseness=npmi", "--max-words=4").phrases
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
