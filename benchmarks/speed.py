"""Time the engine and the pipe beside the plain and careful baselines and minicons.

python -m benchmarks.speed [--words 300] [--device cuda] [--corpus PATH --lang de]
python -m benchmarks.speed --random-model    # the engine alone: needs neither spaCy nor a hub
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

from benchmarks.baselines import MAX_WORDS, Baseline, every_window_npmi, timed
from benchmarks.samples import random_sentences, sample_sentences, save_random_model
from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.mlm.probes import Probe

System = Callable[[list[Sentence]], np.ndarray]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=300)
    parser.add_argument("--corpus", help="default: the State of the Union addresses since 2017")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--model")
    parser.add_argument("--random-model", action="store_true")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.random_model:
            model, sentences = save_random_model(Path(scratch)), random_sentences(args.words)
        else:
            model = args.model or default_model(args.lang)
            sentences = sample_sentences(read_texts(args.corpus), args.lang, args.words)
        engine = shared_engine(model, device=args.device, precision=args.precision)
        precision, n_threads = engine.identity.precision, torch.get_num_threads()
        print(f"{model}: {precision} on {engine.device}, {n_threads} threads")
        scorers = {
            "plain": Baseline(model, engine.device),
            "careful": Baseline(model, engine.device, careful=True, precision=precision),
            "engine": engine,
        }
        systems: dict[str, System] = {
            name: partial(every_window_npmi, scorer.aligner, scorer.log_probs)
            for name, scorer in scorers.items()
        }
        if not args.random_model:
            systems["pipe"] = pipe(engine, args.lang)
        compare(f"npmi of every span of 2 to {MAX_WORDS} words", systems, sentences)
        if find_spec("minicons") and not args.random_model:
            systems = {"minicons": minicons(engine), "engine": partial(single_pieces, engine)}
            compare("log-probability of each sentence, one piece masked", systems, sentences)


def read_texts(path: str | None) -> list[str]:
    from kpx_spacy.corpus.demo import addresses
    from kpx_spacy.corpus.readers import CorpusReader

    return [str(document.content) for document in (CorpusReader(path) if path else addresses())]


def compare(title: str, systems: dict[str, System], sentences: list[Sentence]) -> None:
    """Print each system's speed and agreement, against the first."""
    n_words = sum(len(sentence.words) for sentence in sentences)
    print(f"\n{title}, {n_words:,} words")
    print(f"{'':10}{'words/s':>10}{'ratio':>8}{'Spearman':>10}{'99.9% within':>14}{'largest':>10}")
    reference = None
    for name, system in systems.items():
        system([Sentence(["warm", "up"], [True, False])])
        values, seconds = timed(partial(system, sentences))
        expected, base_seconds = reference = reference or (values, seconds)
        scored = np.isfinite(expected)
        errors = np.abs(values - expected)[scored]
        ranks = [column[scored].argsort().argsort() for column in (values, expected)]
        print(
            f"{name:10}{n_words / seconds:10.1f}{base_seconds / seconds:8.2f}"
            f"{np.corrcoef(ranks)[0, 1]:10.5f}{np.quantile(errors, 0.999):14.5f}{errors.max():10.5f}"
        )


def pipe(engine: Engine, lang: str) -> System:
    import spacy
    from spacy.tokens import Doc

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


def written(sentence: Sentence) -> str:
    return "".join(word + " " * space for word, space in zip(*sentence, strict=True)).strip()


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
