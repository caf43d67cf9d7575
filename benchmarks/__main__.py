"""Every timing of `docs/performance.md`, as one table. Run it on a quiet machine.

python -m benchmarks [PART ...] [--german CORPUS] [--abstracts FILE] [--millions N ...]
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import (
    commands,
    counting,
    finetune,
    idiom_list,
    keyphrases_speed,
    pipes,
    scale,
    speed,
)
from benchmarks.samples import read_texts, sample_sentences
from benchmarks.table import Row, print_table
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import shared_engine

_WORDS_FOR_AGREEMENT = 1000


def engine_rows(german: Path | None, n_words: int) -> Iterator[Row]:
    engine = shared_engine(default_model("en"))
    sentences = sample_sentences(read_texts(), "en", n_words)
    yield from speed.every_window(engine, sentences, "en")
    yield from speed.single_words(engine, sentences)
    larger = [("FacebookAI/xlm-roberta-base", "en", None)]
    for model, lang, corpus in larger + [(default_model("de"), "de", german)] * bool(german):
        sentences = sample_sentences(read_texts(corpus)[:20], lang, n_words // 3)
        yield from speed.every_window(shared_engine(model), sentences, lang)


def rounding_rows(german: Path | None) -> Iterator[Row]:
    for lang, corpus in [("en", None)] + [("de", german)] * bool(german):
        sentences = sample_sentences(read_texts(corpus)[:20], lang, _WORDS_FOR_AGREEMENT)
        yield from speed.rounding(default_model(lang), sentences)


def main() -> None:
    parts: dict[str, Callable[[], Iterator[Row]]] = {
        "engine": lambda: engine_rows(args.german, args.words),
        "bf16": lambda: rounding_rows(args.german),
        "pipes": lambda: pipes.rows(args.german),
        "cold": commands.cold_starts,
        "keyphrases": lambda: keyphrases_speed.rows(args.abstracts),
        "finetune": finetune.rows,
        "texts": commands.single_texts,
        "corpus": commands.corpus_jobs,
        "idioms": idiom_list.rows,
        "counting": counting.rows,
        "scale": lambda: scale.rows(args.millions),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"default: {', '.join(parts)}")
    parser.add_argument("--german", type=Path, help="a German corpus, for the rows that need one")
    parser.add_argument("--abstracts", type=Path, help="JSON Lines; else paragraphs of addresses")
    parser.add_argument("--words", type=int, default=240, help="for the engine's baselines")
    parser.add_argument(
        "--millions", type=float, nargs="+", default=[1, 10], help="of words, by counts"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    print_table(row for name in args.parts or parts for row in parts[name]())


if __name__ == "__main__":
    main()
