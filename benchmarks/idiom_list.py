"""The time of `idioms.tsv` beside one plain encoder pass, and its memory at ten times the size.

python -m benchmarks.idiom_list [--words N] [--corpus PATH --lang CODE] [--memory [RANK OPTIONS]]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.samples import first_words, read_texts, split_sentences, written
from benchmarks.scale import measure
from benchmarks.table import Row, print_table
from kpx_spacy import rank_corpus
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.readers.demo import addresses

_WORDS = 30_000
_BATCH_SIZE = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--words", type=int, default=_WORDS)
    parser.add_argument("--corpus", type=Path, help="else addresses")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--memory", action="store_true", help="in place of the time")
    args, options = parser.parse_known_args()
    if options and not args.memory:
        parser.error(f"unknown options: {' '.join(options)}")
    sample = args.words, args.corpus, args.lang
    print_table(memory_rows(*sample, options) if args.memory else rows(*sample))


def rows(n_words: int = _WORDS, corpus: Path | None = None, lang: str = "en") -> Iterator[Row]:
    """Both sides load their model. Ours also reads, tokenises and writes the report."""
    text = _text(n_words, corpus)
    sentences = list(map(written, split_sentences([text], lang)))
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        rank_corpus([text], out, lang=lang, lists="idioms", device="cpu")
        seconds = time.perf_counter() - start
    start = time.perf_counter()
    plain_pass(sentences, default_model(lang))
    plain = time.perf_counter() - start
    note = f"{seconds / plain:.2f} times as long"
    yield Row("`idioms.tsv`", f"{n_words:,} words", seconds, "one encoder pass", plain, note=note)


@torch.inference_mode()
def plain_pass(sentences: list[str], name: str) -> None:
    """In fp32, with the sentences sorted by length, so that padding costs little."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    for batch in batched(sorted(sentences, key=len), _BATCH_SIZE, strict=False):
        model(**tokenizer(list(batch), padding=True, truncation=True, return_tensors="pt"))


def memory_rows(n_words: int, corpus: Path | None, lang: str, options: list[str]) -> Iterator[Row]:
    for size in (n_words, 10 * n_words):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "corpus.txt")).write_text(_text(size, corpus), "utf-8")
            command = ["rank", str(file), f"--out={folder}/out", f"--lang={lang}", "--lists=idioms"]
            seconds, cpu, peak = measure([sys.executable, "-m", "kpx_spacy", *command, *options])
        note = f"{cpu:.0f} CPU s, {peak / 1e9:.2f} GB at most"
        yield Row("`kpx rank --lists idioms`", f"{size:,} words", seconds, note=note)


def _text(n_words: int, corpus: Path | None) -> str:
    texts = read_texts(corpus) if corpus else [str(each.content) for each in addresses(1961)]
    return first_words(texts, n_words)


if __name__ == "__main__":
    main()
