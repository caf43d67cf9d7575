"""Time and memory of a count-based `kpx rank`, from small corpora to large ones.

python -m benchmarks.scale [--millions 1 10 100] [--work DIR] [OPTIONS OF kpx rank]

The text is generated. Memory is the peak of the resident sizes of all the run's processes together.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.table import Row, print_table
from benchmarks.zipf_text import write_articles

_COUNT_BASED = ["--lang=en", "--phraseness=count-npmi", "--keyness=tf-idf", "--top=0"]
_COUNT_BASED += ["--lists=phrases,keyphrases,patterns"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 10])
    parser.add_argument("--work", type=Path, help="keeps the corpora and results; time a new one")
    args, options = parser.parse_known_args()
    print_table(rows(args.millions, args.work, options))


def rows(
    sizes: Sequence[float], work: Path | None = None, options: Sequence[str] = ()
) -> Iterator[Row]:
    for millions in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            corpus, out = (
                Path(work or scratch, f"{millions:g}{suffix}") for suffix in (".jsonl", "")
            )
            if not corpus.exists():
                corpus.parent.mkdir(parents=True, exist_ok=True)
                write_articles(corpus, int(millions * 1e6))
            command = ["rank", str(corpus), "--out", str(out), *_COUNT_BASED, *options]
            seconds, cpu, peak = measure([sys.executable, "-m", "kpx_spacy", *command])
        note = f"{cpu:.0f} CPU s, {peak / 1e9:.1f} GB at most"
        yield Row("`kpx rank`, by counts", f"{millions:g} million words", seconds, note=note)


def measure(command: list[str]) -> tuple[float, float, int]:
    """A command's seconds, CPU seconds and peak bytes, with those of its child processes."""
    start, peak = time.perf_counter(), 0
    cpu: dict[int, float] = {}
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as run:
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                tree = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in tree))
                cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in tree}
            time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit("The run failed.")
    # The kernel knows the peak of the largest process, which samples may miss. It starts from ours.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    cpu_seconds = max(usage.ru_utime + usage.ru_stime, sum(cpu.values()))
    return time.perf_counter() - start, cpu_seconds, peak


if __name__ == "__main__":
    main()
