"""Check every job on a GPU against fp32 on the CPU, and time it there. Fails if one disagrees.

python -m benchmarks.gpu [--device cuda] [--random-weights] [--words 120000]
"""

import argparse
import platform
import sys
import tempfile
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from scipy.stats import spearmanr
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import fix_random_seed

from benchmarks import speed
from benchmarks.baselines import MAX_WORDS, Baseline, timed
from benchmarks.engine_clock import matrix_rate
from benchmarks.samples import first_words, read_texts, sample_sentences, save_random_model
from kpx_spacy import FinetuneSettings, finetune_corpus, rank_corpus
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.devices import DTYPES
from kpx_spacy.mlm.engine import Engine, shared_engine

Scores = dict[Hashable, float]
# From texts and the engine's settings to scores, and the seconds that the work itself took.
Job = Callable[[list[str], dict[str, str]], tuple[Scores, float]]

_WORDS_TO_CHECK = 500
_WORDS_TO_CHECK_A_CORPUS = 8000
_WORDS_FOR_BASELINES = 2000
# The least share of the CPU's results that must be found, and their largest relative error.
_TOLERANCES = {"fp32": (0.99, 0.002), "bf16": (0.9, 0.1), "fp16": (0.9, 0.1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--model", default=default_model("en"))
    parser.add_argument("--random-weights", action="store_true", help="where there is no hub")
    parser.add_argument("--words", type=int, default=120_000, help="to time each job on")
    args = parser.parse_args()
    texts = read_texts()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        model = save_random_model(scratch / "random", texts) if args.random_weights else args.model
        engine = shared_engine(model, device=args.device, precision=args.precision)
        print(describe(engine), end="\n\n")
        compare_with_baselines(engine, texts, args.words)
        all_agree = check_jobs(engine, jobs(model, texts, scratch), texts, args.words)
    sys.exit(0 if all_agree else "A job disagrees with the CPU.")


def describe(engine: Engine) -> str:
    device = engine.device
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "spacy"))
    return (
        f"{Path(engine.model).name} in {engine.identity.precision} on {name}, "
        f"{torch.get_num_threads()} CPU threads; Python {platform.python_version()}, {libraries}"
    )


def compare_with_baselines(engine: Engine, texts: list[str], n_words: int) -> None:
    """npmi of every window. A baseline's speed is the same on any amount, so it gets less."""
    device, precision = engine.device, engine.identity.precision
    few, many = (
        sample_sentences(texts, "en", n) for n in (min(_WORDS_FOR_BASELINES, n_words), n_words)
    )
    careful = Baseline(engine.model, device, careful=True, precision=precision)
    print("| npmi of every window | Tokens | Tokens/s | Times plain | Of the matrix rate |")
    print("| --- | --: | --: | --: | --: |")
    plain_rate, peak = None, matrix_rate(device, DTYPES[precision])
    for name, scorer, sentences in [
        ("plain", Baseline(engine.model, device), few),
        ("careful", careful, few),
        ("Engine", engine, few),
        ("Engine", engine, many),
    ]:
        speed.npmi(scorer)(few)  # Kernels are chosen, and memory is reserved.
        _, seconds, work = speed.run(speed.npmi(scorer), sentences)
        n_tokens = sum(len(sentence.words) for sentence in sentences)
        rate = n_tokens / seconds
        plain_rate = plain_rate or rate
        share = f"{work.operations.total() / seconds / peak:.0%}" if scorer is engine else ""
        print(f"| {name} | {n_tokens:,} | {rate:,.0f} | {rate / plain_rate:.1f} | {share} |")
    print(f"\nThe matrix rate is {peak / 1e12:.3g} TFLOP/s.\n")


def check_jobs(
    engine: Engine, named: Iterator[tuple[str, Job, int]], texts: list[str], n_words: int
) -> bool:
    device, precision = str(engine.device), engine.identity.precision
    print(f"| Job | Words/s | Error in fp32 | Error in {precision} | Spearman | Same results | |")
    print("| --- | --: | --: | --: | --: | --: | --- |")
    verdicts, long = [], articles(texts, n_words)
    for name, job, n_checked in named:
        short = articles(texts, min(n_checked, n_words))
        expected, _ = job(short, {"device": "cpu", "precision": "fp32"})
        errors, agrees = [], True
        for tried in ("fp32", precision):
            settings = {"device": device, "precision": tried}
            share, error, correlation = agreement(job(short, settings)[0], expected)
            least_share, largest_error = _TOLERANCES[tried]
            agrees &= share >= least_share and error <= largest_error
            errors.append(f"{error:.2g}")
        rate = sum(len(text.split()) for text in long) / job(long, settings)[1]
        cells = f"{rate:,.0f}", *errors, f"{correlation:.4f}", f"{share:.1%}"
        print("|", " | ".join([name, *cells, "agrees" if agrees else "DIFFERS"]), "|", flush=True)
        verdicts.append(agrees)
    return all(verdicts)


def articles(texts: list[str], n_words: int) -> list[str]:
    """About so many words, in texts of 20 lines."""
    lines = first_words(texts, n_words).splitlines()
    return ["\n".join(lines[start : start + 20]) for start in range(0, len(lines), 20)]


def agreement(found: Scores, expected: Scores) -> tuple[float, float, float]:
    """The share of results in common, and their scores' relative error and correlation."""
    ours, theirs = np.array([(found[key], expected[key]) for key in expected if key in found]).T
    error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    return len(ours) / max(len(found), len(expected)), error, spearmanr(ours, theirs).statistic


def jobs(model: str, texts: list[str], scratch: Path) -> Iterator[tuple[str, Job, int]]:
    """Each job's name, the job, and the number of words to check it on."""
    foreground = str(scratch / "foreground")
    settings = FinetuneSettings(model=model, epochs=1, max_steps=50)
    finetune_corpus(texts[:3], foreground, settings, lang="en")
    chunk_scores = partial(span_scores, "chunks")
    components: dict[str, tuple[Callable, dict[str, Any]]] = {
        "mlm_phraseness": (partial(window_scores, "phraseness"), {"model": model}),
        "mlm_keyness": (partial(window_scores, "keyness"), {"foreground": foreground}),
        "mlm_chunker": (chunk_scores, {"model": model, "threshold": 0.1}),
        "keyphrase_ranker": (keyphrase_scores, {"model": model}),
    }
    for name, (read, config) in components.items():
        yield f"`{name}`", partial(annotate, name, config, read), _WORDS_TO_CHECK
    if model == default_model("en"):  # The shipped heads read no other.
        for name, key in [("phrase_tagger", "chunks"), ("idiom_tagger", "idioms")]:
            job = partial(annotate, name, {}, partial(span_scores, key))
            yield f"`{name}`", job, _WORDS_TO_CHECK_A_CORPUS
    for head in ("SpanHead", "BioHead", "AttentionHead"):
        config = {"model": model, "head": {"@architectures": f"kpx.{head}.v1"}, "threshold": 0.0}
        job = partial(annotate, "phrase_tagger", config, chunk_scores)
        yield f"`phrase_tagger`, {head}", job, _WORDS_TO_CHECK
    yield "`finetune_corpus`", partial(finetune, model, scratch), _WORDS_TO_CHECK_A_CORPUS
    yield "`rank_corpus`", partial(rank, model, scratch), _WORDS_TO_CHECK_A_CORPUS


def annotate(
    name: str, config: dict, read: Callable, texts: list[str], settings: dict[str, str]
) -> tuple[Scores, float]:
    nlp = spacy.blank("en")
    nlp.add_pipe(name, config=config | settings)
    if "head" in config:
        train_briefly(nlp, texts[:2])
    nlp(first_words(texts, 30))
    docs, seconds = timed(lambda: list(nlp.pipe(texts)))
    pairs = (((n, key), score) for n, doc in enumerate(docs[:20]) for key, score in read(doc))
    return {key: score for key, score in pairs if score is not None}, seconds


def train_briefly(nlp: Language, texts: list[str]) -> None:
    """The same few steps on every device: "the" and the next word are a phrase."""
    examples = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in texts]
    for gold in (example.reference for example in examples):
        starts = (token.i for token in gold[:-1] if token.text == "the")
        gold.spans["chunks"] = [Span(gold, start, start + 2, "NOUN") for start in starts]
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)


def window_scores(attr: str, doc: Doc) -> Iterator[tuple[Hashable, float | None]]:
    for length in range(2, MAX_WORDS + 1):
        for start in range(len(doc) - length + 1):
            yield (start, length), doc[start : start + length]._.get(attr)


def span_scores(key: str, doc: Doc) -> Iterator[tuple[Hashable, float]]:
    return (((span.start, span.end), span._.get(f"{key}_confidence")) for span in doc.spans[key])


def keyphrase_scores(doc: Doc) -> Iterator[tuple[Hashable, float]]:
    return ((phrase.text, phrase.score) for phrase in doc._.keyphrases)


def finetune(
    model: str, scratch: Path, texts: list[str], settings: dict[str, str]
) -> tuple[Scores, float]:
    """The held-out loss before and after an epoch, and what the epoch gained."""
    chosen, out = FinetuneSettings(model=model, epochs=1, **settings), tempfile.mkdtemp(dir=scratch)
    report, seconds = timed(lambda: finetune_corpus(texts, out, chosen, lang="en"))
    before, after = report.loss_before, report.loss_after
    return {"before": before, "after": after, "gain": before - after}, seconds


def rank(
    model: str, scratch: Path, texts: list[str], settings: dict[str, str]
) -> tuple[Scores, float]:
    """The top of each list that the model scores, with every list made."""
    out = tempfile.mkdtemp(dir=scratch)
    results, seconds = timed(lambda: rank_corpus(texts, out, lang="en", model=model, **settings))
    scores = {
        (name, row.phrase): row.score
        for name in ("idioms", "phrases", "patterns")
        for row in results.table(name, top=200).itertuples()
    }
    return scores, seconds


if __name__ == "__main__":
    main()
