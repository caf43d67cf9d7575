"""Key terms on the ACTER corpora: precision at 200 and best F1 against the annotators' term lists.

    python -m benchmarks.key_terms DATA --background SPEECHES.jsonl --foreground-model MODELS/wind

DATA holds `acter-LANG-DOMAIN.jsonl` and `acter-LANG-DOMAIN.terms.tsv`. A hit is a lower-cased
match, names included, and recall is over the whole list. The thesis's measure runs only on the
domain that the foreground model was finetuned on.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.api import rank_corpus
from kpx_spacy.evaluation.ranked import evaluate_ranking
from kpx_spacy.readers.phrase_lists import read_phrase_list

TAGGER = "en_core_web_sm"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--domains", nargs="+", default=["corp", "wind"])
    parser.add_argument("--background", help="an English corpus, for llr and the n-gram method")
    parser.add_argument("--foreground-model", help="finetuned on the last English domain")
    parser.add_argument("--contexts", type=int, default=1, help="for the thesis's measure")
    parser.add_argument("--work", type=Path, help="keeps tokens and scores between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(args, args.work or Path(folder))


def compare(args: argparse.Namespace, work: Path) -> None:
    def rank(domains: list[str], lang: str = "en", **settings) -> dict[str, pd.DataFrame]:
        names = {domain: f"acter-{lang}-{domain}" for domain in domains}
        # A store keeps the tokens of its latest run only.
        variant = "-".join(key for key in ("pipeline", "background") if key in settings)
        return {
            name: rank_corpus(
                args.data / f"{name}.jsonl",
                work / f"{name}-{variant}",
                lang=lang,
                lists="keyphrases",
                **settings,
            ).keyphrases
            for name in names.values()
        }

    def show(label: str, tables: dict[str, pd.DataFrame]) -> None:
        figures = []
        for name, table in tables.items():
            scores = evaluate_ranking(
                table["phrase"], read_phrase_list(args.data / f"{name}.terms.tsv")
            )
            figures.append((scores.cuts[200].precision, scores.best.f1))
        cells = [f"{p:.3f}, {f1:.3f}" for p, f1 in [*figures, np.mean(figures, axis=0)]]
        if len(figures) < len(args.domains):
            cells = [""] * (len(args.domains) - 1) + [cells[0], ""]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)

    print(f"| P@200, best F1 | {' | '.join(args.domains)} | Mean |")
    print("| --- " * (len(args.domains) + 2) + "|")
    for label, settings in [
        (f"Default, `{TAGGER}`", {"pipeline": TAGGER}),
        ("Default, no tagger", {}),
        ("French default, no tagger", {"lang": "fr"}),
    ]:
        tables = rank(args.domains, **settings)
        show(label, tables)
        show("The same without topicality", {n: without_model(t) for n, t in tables.items()})
    if args.background:
        against = {"background": args.background}
        show("Default, no tagger, with the background", rank(args.domains, **against))
        for measure in ("llr", "ngram", "ngram-llr"):
            show(f"`{measure}`", rank(args.domains, keyness=measure, **against))
        tagged = rank(args.domains, keyness="ngram", pipeline=TAGGER, **against)
        show(f"`ngram`, `{TAGGER}`", tagged)
    if args.foreground_model:
        models = {"foreground_model": args.foreground_model, "max_contexts": args.contexts}
        # Scoring every n-gram on two models would take most of an hour on a CPU.
        fewer = {"min_count": 5, "max_words": 3}
        show("Default, no tagger, fewer candidates", rank(args.domains[-1:], **fewer))
        for measure in ("thesis-ideal", "ideal"):
            tables = rank(args.domains[-1:], keyness=measure, **models, **fewer)
            show(f"`{measure}`, fewer candidates", tables)


def without_model(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[np.argsort(-table["score"] / table["topicality"], kind="stable")]


if __name__ == "__main__":
    main()
