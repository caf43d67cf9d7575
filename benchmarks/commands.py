"""Whole jobs in new processes: cold starts, commands and project steps."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.baselines import timed
from benchmarks.engine_clock import engine_clock
from benchmarks.pipes import FINDS_PHRASES, SENTENCES, plain_seconds
from benchmarks.samples import first_words, read_texts
from benchmarks.table import Row
from kpx_spacy import rank_corpus
from kpx_spacy.cli.init import init
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.readers.demo import write_addresses

_KPX = "-m", "kpx_spacy"
_IMPORTS = "import spacy, torch"


def cold_starts() -> Iterator[Row]:
    """A new process for one sentence, beside one that only loads spaCy and the model."""
    load = f"transformers.AutoModelForMaskedLM.from_pretrained({default_model('en')!r})"
    peer = (
        "loading alone",
        _best_of_two("-c", f"import spacy, transformers; spacy.blank('en'); {load}"),
    )
    size, sentence = "1 sentence, new process", SENTENCES["en"]
    for name in (*FINDS_PHRASES, "keyphrase_ranker"):
        code = f"import spacy; nlp = spacy.blank('en'); nlp.add_pipe({name!r}); nlp({sentence!r})"
        seconds = _best_of_two("-c", code)
        yield Row(f"`{name}`", size, seconds, *peer)
        if name == "phrase_tagger":
            yield Row("", "", seconds, f"`{_IMPORTS}`", _best_of_two("-c", _IMPORTS))
    yield Row("`kpx annotate`", size, _best_of_two(*_KPX, "annotate", input=sentence), *peer)
    yield Row("`kpx --help`", "new process", _best_of_two(*_KPX, "--help"))


def corpus_jobs() -> Iterator[Row]:
    """All three lists and the report, through each interface."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, small, large = Path(scratch), Path(scratch, "a.jsonl"), Path(scratch, "b.jsonl")
        write_addresses(small, 1974, 1977)
        write_addresses(large, 1950, 1969)
        with engine_clock() as work:
            _, seconds = timed(lambda: rank_corpus(small, folder / "call", lang="en"))
        yield _beside_plain("`rank_corpus`", small, seconds, work.seconds)
        init(folder / "project")
        demo = "-m", "spacy", "project", "run", "demo", folder / "project", "--vars.corpus", small
        yield _beside_plain("`spacy project run demo`", small, _run(*demo)[1], work.seconds)

        rank, out, size = ("rank", large, "--out"), folder / "command", _size(large)
        estimate = re.findall("Estimated time: (.*)", _run(*_KPX, *rank, out, "--dry-run")[0])[0]
        row = _beside_plain("`kpx rank`", large, *_clocked(*rank, out))
        yield row._replace(note=f"`--dry-run` said {estimate}")
        again = _run(*_KPX, *rank, out, "--min-count=8")[1]
        yield Row("Then `--min-count 8`", size, again, "the first run", row.seconds)
        yield Row("`kpx kwic`", size, _best_of_two(*_KPX, "kwic", out, "at home"))
        yield Row("`kpx export`", size, _run(*_KPX, "export", out, "--out", folder / "a.xlsx")[1])
        seconds = _run(*_KPX, *rank, folder / "terms", "--lists=keyphrases")[1]
        yield Row("`kpx rank`, key phrases", size, seconds)


def single_texts() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        note, paper, book = (folder / f"{n_words}.txt" for n_words in (300, 10_000, 80_000))
        for path in (note, paper, book):
            path.write_text(first_words(read_texts()[1:], int(path.stem)), "utf-8")
        for format, path in (("jsonl", paper), ("text", book)):
            seconds = _clocked("annotate", path, "--format", format)
            yield _beside_plain(f"`kpx annotate`, {format}", path, *seconds)
        seconds = _run(*_KPX, "finetune", paper, "--epochs=1", "--out", folder / "model")[1]
        yield Row("`kpx finetune`, one epoch", _size(paper), seconds)
        thesis = "thesis", note, "--foreground-model", folder / "model", "--out", folder / "tables"
        seconds, engine_seconds = _clocked(*thesis)
        yield Row("`kpx thesis`", _size(note), seconds, engine_seconds=engine_seconds)


def _beside_plain(job: str, corpus: Path, seconds: float, engine_seconds: float) -> Row:
    plain = plain_seconds(read_texts(corpus))
    return Row(job, _size(corpus), seconds, "plain", plain, engine_seconds)


def _size(corpus: Path) -> str:
    return f"{round(sum(len(text.split()) for text in read_texts(corpus)), -2):,} words"


def _clocked(*arguments: object) -> tuple[float, float]:
    """The seconds of a `kpx` command, and those of its engine."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "seconds")
        _, seconds = _run("-m", "benchmarks.engine_clock", report, *arguments)
        return seconds, float(report.read_text())


def _best_of_two(*arguments: object, input: str | None = None) -> float:
    return min(_run(*arguments, input=input)[1] for _ in range(2))


def _run(*arguments: object, input: str | None = None) -> tuple[str, float]:
    """What Python prints with these arguments, and its seconds."""
    command = [sys.executable, *map(str, arguments)]
    result, seconds = timed(
        lambda: subprocess.run(command, input=input, capture_output=True, encoding="utf-8")
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout, seconds
