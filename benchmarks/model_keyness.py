"""Whether a finetuned model's keyness improves the default key terms of one ACTER domain.

    python -m benchmarks.model_keyness DATA SPEECHES.jsonl WORK

A model is finetuned on each half of the corpus, and a control on as much of the background. The
best rows are masked whole in their first context. A gain is in bits a word: of the model that has
`seen` that context, or of the other one (`cross-fitted`), over the base model or the control.
`pooled` gives a row the mean of its words, and a word the mean of the rows that hold it.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import spacy
import srsly
from scipy.stats import mannwhitneyu, zscore

from kpx_spacy import FinetuneSettings, finetune_corpus, rank_corpus
from kpx_spacy.evaluation.ranked import evaluate_ranking
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.mlm.evidence import layout_probes, whole_span_layout
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.text.words import Sentence

TRAINING = FinetuneSettings(epochs=1, batch_size=4, learning_rate=1e-4)
PARAGRAPHS_IN_A_ROW, CONTEXT_WORDS, LONGEST = 10, 8, 11
# Doublings of the score for each standard deviation of a gain.
WEIGHTS = (0.1, 0.25, 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("data", "background", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--domain", default="wind")
    parser.add_argument("--rows", type=int, default=2400)
    args = parser.parse_args()
    corpus = args.data / f"acter-en-{args.domain}.jsonl"
    table = rank_corpus(corpus, args.work / "terms", lang="en", lists="keyphrases").keyphrases
    halves = split_in_halves(corpus)
    models = train(halves, args.background, args.work)
    places = first_contexts(table["phrase"][: args.rows], halves)
    bits = pd.DataFrame({name: log_probs(model, places) for name, model in models.items()})
    bits.to_parquet(args.work / "bits.parquet")
    gold = read_phrase_list(corpus.with_suffix(".terms.tsv"))
    report(table, variants(bits, places["half"], table["phrase"]), gold)


def paragraphs(path: Path) -> list[str]:
    parts = (part for record in srsly.read_jsonl(path) for part in record["text"].split("\n\n"))
    return [part for part in parts if part.strip()]


def split_in_halves(corpus: Path) -> list[list[str]]:
    numbered = list(enumerate(paragraphs(corpus)))
    return [[text for n, text in numbered if n // PARAGRAPHS_IN_A_ROW % 2 == h] for h in (0, 1)]


def train(halves: list[list[str]], background: Path, work: Path) -> dict[str, str]:
    n_words = sum(len(text.split()) for half in halves for text in half) // 2
    control = " ".join(" ".join(paragraphs(background)).split()[:n_words])
    texts = {"half-0": halves[0], "half-1": halves[1], "control": [control]}
    for name, own in texts.items():
        if not (work / name / "config.json").exists():
            print(finetune_corpus(own, work / name, TRAINING, lang="en"), flush=True)
    return {"base": default_model("en")} | {name: str(work / name) for name in texts}


def first_contexts(phrases: pd.Series, halves: list[list[str]]) -> pd.DataFrame:
    """For each phrase: its `half`, a `context`, and its `start` and `length` there."""
    nlp, found = spacy.blank("en"), {}
    wanted = {"".join(phrase.lower().split()): row for row, phrase in phrases.items()}
    for half, texts in enumerate(halves):
        for words, spaces in (s for doc in nlp.pipe(texts) for s in read_words(doc).sentences()):
            for start in range(len(words)):
                for end in range(start + 1, min(start + LONGEST, len(words)) + 1):
                    row = wanted.pop("".join(words[start:end]).lower(), None)
                    if row is not None:
                        near = slice(max(start - CONTEXT_WORDS, 0), end + CONTEXT_WORDS)
                        context = Sentence(words[near], spaces[near])
                        found[row] = half, context, start - near.start, end - start
    return pd.DataFrame.from_dict(found, "index", columns=["half", "context", "start", "length"])


def log_probs(model: str, places: pd.DataFrame) -> pd.Series:
    engine, parts = shared_engine(model), []
    for length, own in places.groupby("length"):
        alignment = engine.aligner.align(list(own["context"]))
        sizes = own["context"].map(lambda context: len(context.words))
        probes = layout_probes(
            whole_span_layout(length), (sizes.cumsum() - sizes + own["start"]).to_numpy()
        )
        parts.append(pd.Series(engine.log_probs(alignment, probes).mean(axis=1), own.index))
    return pd.concat(parts)


def variants(bits: pd.DataFrame, half: pd.Series, phrases: pd.Series) -> pd.DataFrame:
    seen = bits["half-0"].where(half == 0, bits["half-1"])
    unseen = bits["half-1"].where(half == 0, bits["half-0"])
    gains = pd.DataFrame(
        {
            "seen": seen - bits["base"],
            "cross-fitted": unseen - bits["base"],
            "seen, control": seen - bits["control"],
            "cross-fitted, control": unseen - bits["control"],
        }
    ).dropna()
    words = phrases[gains.index].str.lower().str.split().explode()
    of_words = gains.loc[words.index].groupby(words.to_numpy()).transform("mean")
    return gains.join(of_words.groupby(level=0).mean().add_suffix(", pooled"))


def report(table: pd.DataFrame, gains: pd.DataFrame, gold: list[str]) -> None:
    def figures(scores: pd.Series) -> str:
        order = scores.sort_values(ascending=False, kind="stable").index
        found = evaluate_ranking(table["phrase"][order], gold)
        return f"{found.cuts[200].precision:.3f}, {found.best.f1:.3f}"

    def area(scores: pd.Series) -> str:
        is_term = table["phrase"][scores.index].str.lower().isin(gold)
        pairs = is_term.sum() * (~is_term).sum()
        return f"{mannwhitneyu(scores[is_term], scores[~is_term]).statistic / pairs:.2f}"

    score = np.log2(table["score"])
    print(f"| P@200, best F1 | AUC | Alone | {' | '.join(f'× {w}' for w in WEIGHTS)} |")
    print(f"| Default | {area(score[gains.index])} | {figures(score)} |")
    for name, gain in gains.items():
        deviations = pd.Series(zscore(gain), gain.index).clip(-3, 3).reindex(table.index)
        mixed = [figures(score + weight * deviations.fillna(0)) for weight in WEIGHTS]
        print(f"| {name} | {area(gain)} | {figures(gain)} | {' | '.join(mixed)} |")


if __name__ == "__main__":
    main()
