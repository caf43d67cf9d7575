"""Whether killed, damaged and spread runs end in the very tables of an undisturbed one.

python -m benchmarks.kills [--kills 20] [--ray]

It uses a tiny random model and small shards, so that a run of seconds writes many files.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import torch

from benchmarks.zipf_text import write_articles
from kpx_spacy import rank_corpus
from kpx_spacy.compute import workers
from kpx_spacy.corpus.scoring import devices
from kpx_spacy.corpus.tokens import writing
from tests.local_ray import local_ray
from tests.tiny_models import save_tiny_model

# Forked runs import nothing again, so that kills fall into our own work.
FORK = multiprocessing.get_context("fork")


class Runs:
    def __init__(self, work: Path, n_words: int) -> None:
        self.work = work
        write_articles(work / "corpus.jsonl", n_words)
        self.model = save_tiny_model("roberta", work / "model", 0)

    def start(self, name: str, **settings) -> multiprocessing.Process:
        def run() -> None:
            os.setsid()
            try:
                corpus, out = self.work / "corpus.jsonl", self.work / name
                rank_corpus(corpus, out, lang="en", model=self.model, precision="fp32", **settings)
            except KeyboardInterrupt:
                sys.exit(130)

        process = FORK.Process(target=run)
        process.start()
        return process

    def finish(self, name: str, **settings) -> dict[str, bytes]:
        self.start(name, **settings).join()
        return self.tables(name)

    def tables(self, name: str) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in (self.work / name).glob("*.tsv")}


def kill_a_ray_worker(head: int, scores: Path, killed: list[int]) -> None:
    """One that is in the middle of a scoring task."""
    while not killed:
        time.sleep(0.01)
        if any(scores.glob("*/*/*.parquet")):
            for process in psutil.Process(head).children(recursive=True):
                if process.name().startswith("ray::MapBatches"):
                    process.kill()
                    killed.append(process.pid)
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--words", type=int, default=6_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ray", action="store_true", help="also start a local Ray")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    torch.set_num_threads(1)  # Threads do not survive a fork.
    writing.SHARD_CHARACTERS, devices._TASK_PIECES["cpu"] = 2 * options.words, 4_000
    verdicts = []

    def report(what: str, tables: dict[str, bytes]) -> None:
        verdicts.append(tables == expected)
        print(f"{what}: {'the same bytes' if verdicts[-1] else 'DIFFERENT'}", flush=True)

    with tempfile.TemporaryDirectory() as work:
        runs = Runs(Path(work), options.words)
        start = time.perf_counter()
        expected = runs.finish("undisturbed")
        seconds = time.perf_counter() - start
        assert len(expected) == 3
        print(f"Undisturbed: {seconds:.1f} s, {len(list(Path(work).rglob('*.parquet')))} files")

        n_kills = 0
        while n_kills < options.kills:
            name, moment = f"killed-{len(verdicts)}", rng.uniform(0, seconds)
            how = signal.SIGINT if n_kills % 4 == 3 else signal.SIGKILL
            process = runs.start(name)
            process.join(moment)
            if process.is_alive():
                os.kill(process.pid, how)
                process.join()
            n_kills += process.exitcode != 0
            outcome = how.name if process.exitcode else "Finished"
            report(f"{outcome} by {moment:.1f} s", runs.finish(name))

        for pattern in ("tokens/*", "documents/*.parquet", "documents/*.repeats*", "scores/*/*/*"):
            path = rng.choice(sorted(Path(work, "undisturbed/store").glob(pattern)))
            os.truncate(path, rng.randrange(path.stat().st_size))
            Path(work, "undisturbed/phrases.tsv").unlink(missing_ok=True)
            report(f"Truncated one of {pattern}", runs.finish("undisturbed"))

        workers._SECONDS_ALONE, workers._TASKS_WORTH_A_START = 0, 1
        report("Two processes", runs.finish("two", device="cpu,cpu"))
        if options.ray:
            with local_ray() as (address, head):
                report("Ray", runs.finish("ray", ray=address))
                process, killed = runs.start("ray-killed", ray=address), []
                watch = head, Path(work, "ray-killed/store/scores"), killed
                threading.Thread(target=kill_a_ray_worker, args=watch, daemon=True).start()
                process.join()
                assert killed
                report("Ray, with a worker killed", runs.tables("ray-killed"))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
