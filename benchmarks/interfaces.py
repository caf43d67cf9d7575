"""Each feature through each interface that users call, on small and large inputs."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import spacy

from benchmarks.baselines import PlainSpeed, timed
from benchmarks.engine_clock import engine_clock
from benchmarks.samples import first_words, read_texts, sample_sentences, split_sentences, written
from benchmarks.table import Row
from kpx_spacy import rank_corpus
from kpx_spacy.corpus.demo import write_addresses
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.devices import choose_device
from kpx_spacy.template_files import copy_template

SENTENCE = "You need to blow off some steam."
_BASELINE_SAMPLE = 120
# roberta-base has the vocabulary of the default model, so it can stand in for a finetuned one.
_CONFIGS = {"mlm_keyness": {"foreground": "FacebookAI/roberta-base"}}
_FINDS_PHRASES = ("mlm_phraseness", "mlm_chunker", "phrase_tagger")


@cache
def plain_speed(lang: str, corpus: Path | None) -> PlainSpeed:
    sample = sample_sentences(read_texts(corpus)[:20], lang, _BASELINE_SAMPLE)
    return PlainSpeed(default_model(lang), choose_device(), sample)


def plain_seconds(texts: Sequence[str], lang: str = "en", corpus: Path | None = None) -> float:
    return plain_speed(lang, corpus).seconds(split_sentences(texts, lang))


def cold_starts() -> Iterator[Row]:
    """A new process for one sentence, beside one that only loads spaCy and the model."""
    load = f"transformers.AutoModelForMaskedLM.from_pretrained({default_model('en')!r})"
    peer = best_of_two("-c", f"import spacy, transformers; spacy.blank('en'); {load}")
    for name in (*_FINDS_PHRASES, "keyphrase_ranker"):
        code = f"import spacy; nlp = spacy.blank('en'); nlp.add_pipe({name!r}); nlp({SENTENCE!r})"
        yield Row(f"`{name}`", "1 sentence, new process", best_of_two("-c", code), "loading", peer)
    seconds = best_of_two("-m", "kpx_spacy", "annotate", "--lang=en", input=SENTENCE.encode())
    yield Row("`kpx annotate`", "1 sentence", seconds, "loading", peer)
    yield Row("`kpx --help`", "", best_of_two("-m", "kpx_spacy", "--help"))


def pipes(german: Path | None) -> Iterator[Row]:
    texts = read_texts()
    article, paper = [first_words(texts, 500)], [first_words(texts[1:], 10_000)]
    short = [written(s) for s in split_sentences(texts[3:], "en") if 4 < len(s.words) < 16]
    for name in ("mlm_phraseness", "mlm_keyness"):
        yield time_pipe(name, "500 words", article)
        yield time_pipe(name, "30 short texts", short[:30])
    for name in ("mlm_chunker", "phrase_tagger", "keyphrase_ranker"):
        yield time_pipe(name, "500 words", article)
        yield time_pipe(name, "10,000 words", paper)
        yield time_pipe(name, "300 short texts", short[:300])
    if german:
        news = [first_words(read_texts(german), 500)]
        for name in ("mlm_chunker", "keyphrase_ranker"):
            yield time_pipe(name, "500 words, German", news, "de", german)


def time_pipe(
    name: str, size: str, texts: list[str], lang: str = "en", corpus: Path | None = None
) -> Row:
    """One text goes through `nlp(text)`, and many through `nlp.pipe`."""
    nlp = spacy.blank(lang)
    nlp.add_pipe(name, config=_CONFIGS.get(name, {}))
    nlp(SENTENCE)
    with engine_clock() as work:
        _, seconds = timed(lambda: nlp(texts[0]) if len(texts) == 1 else list(nlp.pipe(texts)))
    peer = ("plain", plain_seconds(texts, lang, corpus)) if name in _FINDS_PHRASES else ("", None)
    return Row(f"`{name}`", size, seconds, *peer, work.seconds)


def corpus_jobs() -> Iterator[Row]:
    """All three lists and the report, each time into a new folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, small, large = Path(scratch), Path(scratch, "a.jsonl"), Path(scratch, "b.jsonl")
        write_addresses(small, 1974, 1977)
        write_addresses(large, 2001, 2021)

        def row(job: str, corpus: Path, seconds: float, engine_seconds: float) -> Row:
            texts = read_texts(corpus)
            size = f"{round(sum(len(text.split()) for text in texts), -3):,} words"
            return Row(job, size, seconds, "plain", plain_seconds(texts), engine_seconds)

        with engine_clock() as work:
            _, seconds = timed(lambda: rank_corpus(small, folder / "call", lang="en"))
        yield row("`rank_corpus`", small, seconds, work.seconds)
        copy_template(folder / "project")
        demo = "-m", "spacy", "project", "run", "demo", folder / "project", "--vars.corpus", small
        yield row("`spacy project run demo`", small, run_python(*demo), work.seconds)
        yield row("`kpx rank`", large, *run_kpx("rank", large, "--out", folder / "command"))
        yield row("`kpx annotate`", large, *run_kpx("annotate", large, "--out", folder / "c.jsonl"))


def run_kpx(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and those of its engine."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "seconds")
        seconds = run_python("-m", "benchmarks.engine_clock", report, *arguments)
        return seconds, float(report.read_text())


def best_of_two(*arguments: object, input: bytes | None = None) -> float:
    return min(run_python(*arguments, input=input) for _ in range(2))


def run_python(*arguments: object, input: bytes | None = None) -> float:
    command = [sys.executable, *map(str, arguments)]
    result, seconds = timed(lambda: subprocess.run(command, input=input, capture_output=True))
    if result.returncode:
        raise RuntimeError(result.stderr.decode())
    return seconds
