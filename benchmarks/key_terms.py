"""Key terms on the ACTER corpora: precision at 200 and best F1 against the annotators' term lists.

    python -m benchmarks.key_terms DATA --cross-fit --background en=SPEECHES.jsonl
    python -m benchmarks.key_terms DATA --speed

DATA holds `acter-LANG-DOMAIN.jsonl` and `acter-LANG-DOMAIN.terms.tsv`. A hit is a lower-cased
match, names included, and recall is over the whole list.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

import pandas as pd
import srsly

from benchmarks.keyphrases_systems import keybert
from benchmarks.term_weights import fitted_weights, weights_in_use
from kpx_spacy.api import rank_corpus
from kpx_spacy.evaluation.ranked import evaluate_ranking
from kpx_spacy.readers.phrase_lists import read_phrase_list

Corpus = tuple[str, Path]
"""A language and a file."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--domains", nargs="+", default=["corp", "wind"])
    parser.add_argument("--languages", nargs="+", default=["en", "fr"])
    parser.add_argument("--background", nargs="+", default=[], metavar="LANG=CORPUS")
    parser.add_argument("--pipeline", nargs="+", default=[], metavar="LANG=NAME")
    parser.add_argument("--measures", nargs="+", default=[], help="to rank by, with a background")
    parser.add_argument("--cross-fit", action="store_true", help="weights from the other domains")
    parser.add_argument("--speed", action="store_true", help="beside KeyBERT, on the last domain")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.speed:
            compare_speed(args.data / f"acter-en-{args.domains[-1]}.jsonl", Path(folder))
        else:
            compare(args, Path(folder))


def compare(args: argparse.Namespace, work: Path) -> None:
    corpora = {
        (lang, domain): (lang, args.data / f"acter-{lang}-{domain}.jsonl")
        for lang, domain in product(args.languages, args.domains)
    }

    def rank(corpus: Corpus, **settings) -> pd.DataFrame:
        lang, path = corpus
        out = work / path.stem
        return rank_corpus(path, out, lang=lang, lists="keyphrases", **settings).keyphrases

    def show(label: str, tables: dict[tuple[str, str], pd.DataFrame], at_cut: bool = False) -> None:
        cells = dict.fromkeys(corpora, "")
        for key, table in tables.items():
            gold = read_phrase_list(corpora[key][1].with_suffix(".terms.tsv"))
            k = int(table["above_cut"].sum()) if at_cut else 200
            scores = evaluate_ranking(table["phrase"], gold, ks=[k])
            cut = scores.cuts[k]
            cells[key] = f"{cut.precision:.3f}, {(cut if at_cut else scores.best).f1:.3f}"
        print(f"| {label} | {' | '.join(cells.values())} |", flush=True)

    def in_language(lang: str, **settings) -> dict[tuple[str, str], pd.DataFrame]:
        return {key: rank(own, **settings) for key, own in corpora.items() if key[0] == lang}

    print(f"| P@200, best F1 | {' | '.join(map(' '.join, corpora))} |")
    tables = {key: rank(corpus) for key, corpus in corpora.items()}
    show("Default", tables)
    show("Precision and F1 at its own cut", tables, at_cut=True)
    show("By shape and spread alone", {key: without_words(own) for key, own in tables.items()})
    if args.cross_fit:
        for domain in args.domains:
            others = [corpus for key, corpus in corpora.items() if key[1] != domain]
            with weights_in_use(fitted_weights(others, work / "fitting")):
                tables |= {key: rank(own) for key, own in corpora.items() if key[1] == domain}
        show("Weights from the other domain", tables)
    for lang, name in (entry.split("=", 1) for entry in args.pipeline):
        show(f"With {Path(name).name}", in_language(lang, pipeline=name))
    for lang, path in (entry.split("=", 1) for entry in args.background):
        for measure in [None, *args.measures]:
            label = f"{measure or 'Default'} against {Path(path).name}"
            show(label, in_language(lang, background=path, keyness=measure))


def without_words(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[(-table["phraseness"] * table["spread"]).sort_values(kind="stable").index]


def compare_speed(path: Path, work: Path) -> None:
    """Processor time. Ours includes loading the encoder and writing the report."""

    def seconds(run: Callable[[], object]) -> float:
        start = time.process_time()
        run()
        return time.process_time() - start

    texts, extract = [record["text"] for record in srsly.read_jsonl(path)], keybert()
    ours = seconds(lambda: rank_corpus(texts, work, lang="en", lists="keyphrases"))
    theirs = seconds(lambda: extract(texts))
    n_words = sum(len(text.split()) for text in texts)
    print(f"{n_words:,} words: {ours:.1f} s, KeyBERT {theirs:.1f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
