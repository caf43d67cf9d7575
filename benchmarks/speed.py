"""Time the engine and the pipe beside the plain and careful baselines and minicons.

python -m benchmarks.speed [--words 300] [--device cuda] [--corpus PATH --lang de]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.tokens import Doc

from benchmarks.baselines import MAX_WORDS, Baseline, every_window_npmi, timed
from benchmarks.engine_clock import EngineWork, engine_clock
from benchmarks.samples import read_texts, sample_sentences, written
from benchmarks.table import Row, print_table
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.mlm.probes import Probe
from kpx_spacy.text.words import Sentence

System = Callable[[list[Sentence]], np.ndarray]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=300)
    parser.add_argument("--corpus", help="default: the State of the Union addresses, 1961 to 1977")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--model")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()
    model = args.model or default_model(args.lang)
    sentences = sample_sentences(read_texts(args.corpus), args.lang, args.words)
    engine = shared_engine(model, device=args.device, precision=args.precision)
    precision, n_threads = engine.identity.precision, torch.get_num_threads()
    print(f"{model}: {precision} on {engine.device}, {n_threads} threads\n")
    rows = every_window(engine, sentences, args.lang)
    print_table(chain(rows, single_words(engine, sentences) if find_spec("minicons") else []))


def every_window(engine: Engine, sentences: list[Sentence], lang: str) -> Iterator[Row]:
    """npmi of all spans of 2 to 6 words, through the pipe."""
    precision, device = engine.identity.precision, engine.device
    expected, plain, _ = run(npmi(Baseline(engine.model, device)), sentences)
    _, careful, _ = run(
        npmi(Baseline(engine.model, device, careful=True, precision=precision)), sentences
    )
    values, seconds, work = run(pipe(engine, lang), sentences)
    job, size = "`mlm_phraseness`", describe(engine, sentences)
    floor = f"{work.floor_seconds(device) / seconds:.0%} of the arithmetic limit"
    yield Row(job, size, seconds, "plain", plain, work.seconds, agreement(values, expected))
    yield Row("", "", seconds, "careful", careful, note=floor)


def single_words(engine: Engine, sentences: list[Sentence]) -> Iterator[Row]:
    """The log-probability of each sentence, with one piece masked at a time."""
    expected, theirs, _ = run(minicons(engine), sentences)
    values, seconds, _ = run(partial(single_pieces, engine), sentences)
    size, note = describe(engine, sentences), agreement(values, expected)
    yield Row("Engine, single masks", size, seconds, "minicons", theirs, note=note)


def rounding(model: str, sentences: list[Sentence]) -> Iterator[Row]:
    """bf16 beside fp32. A CPU that lacks it rounds the same numbers, and multiplies in fp32."""
    engines = [shared_engine(model, precision=name) for name in ("fp32", "bf16")]
    (expected, exact, _), (values, seconds, _) = (run(npmi(e), sentences) for e in engines)
    size, note = describe(engines[0], sentences), agreement(values, expected)
    yield Row("Engine in bf16", size, seconds, "fp32", exact, note=note)


def npmi(scorer: Baseline | Engine) -> System:
    return partial(every_window_npmi, scorer.aligner, scorer.log_probs)


def run(system: System, sentences: list[Sentence]) -> tuple[np.ndarray, float, EngineWork]:
    system([Sentence(["warm", "up"], [True, False])])
    with engine_clock() as work:
        return *timed(partial(system, sentences)), work


def describe(engine: Engine, sentences: list[Sentence]) -> str:
    return f"{sum(len(s.words) for s in sentences):,} tokens, {Path(engine.model).name}"


def agreement(values: np.ndarray, expected: np.ndarray) -> str:
    scored = np.isfinite(expected)
    ranks = [column[scored].argsort().argsort() for column in (values, expected)]
    error = np.quantile(np.abs(values - expected)[scored], 0.999)
    return f"Spearman {np.corrcoef(ranks)[0, 1]:.4f}, 99.9% within {error:.2g}"


def pipe(engine: Engine, lang: str) -> System:
    nlp = spacy.blank(lang)
    settings = {"device": str(engine.device), "precision": engine.identity.precision}
    nlp.add_pipe("mlm_phraseness", config={"model": engine.model, **settings})

    def score(sentences: list[Sentence]) -> np.ndarray:
        docs = list(
            nlp.pipe(
                Doc(nlp.vocab, words, spaces, sent_starts=[1] + [-1] * (len(words) - 1))
                for words, spaces in sentences
            )
        )
        scores = [
            doc[start : start + length]._.phraseness
            for length in range(2, MAX_WORDS + 1)
            for doc in docs
            for start in range(len(doc) - length + 1)
        ]
        return np.array(scores, dtype=float)

    return score


def minicons(engine: Engine) -> System:
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(engine.model, str(engine.device))
    # minicons calls a method that transformers 5 has dropped.
    scorer.tokenizer.batch_encode_plus = scorer.tokenizer.__call__

    def score(sentences: list[Sentence]) -> np.ndarray:
        settings = {"reduction": lambda x: x.sum().item(), "PLL_metric": "original"}
        sums = [scorer.sequence_score([written(s)], **settings)[0] for s in sentences]
        return np.array(sums) / np.log(2)

    return score


def single_pieces(engine: Engine, sentences: list[Sentence]) -> np.ndarray:
    """What minicons computes: each piece is taken for a word."""
    whole = engine.aligner.align([Sentence([written(s)], [False]) for s in sentences])
    sentence = np.repeat(np.arange(len(sentences)), whole.n_pieces)
    pieces = np.arange(len(whole.ids))
    bounds = whole.sentence_start[sentence], whole.sentence_end[sentence]
    alignment = type(whole)(whole.ids, pieces, pieces + 1, *bounds, pieces >= 0)
    return np.bincount(sentence, engine.log_probs(alignment, Probe((0,), 0).at(pieces)))


if __name__ == "__main__":
    main()
