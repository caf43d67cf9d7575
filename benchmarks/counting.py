"""Count and rank 2- to 4-grams from the same tokens: we, NLTK's finders, and gensim's Phrases.

python -m benchmarks.counting [--corpus PATH --lang de] [--gensim-python PATH]

Nobody's time includes tokenising. Ours runs from the token shards on disk to `phrases.tsv`, and so
includes finding repeats and names, spellings and dispersion. The peers start from lists of
lower-case words in memory, cut at punctuation, and end with a sorted list.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

import numpy as np
import spacy
from nltk import collocations
from nltk.metrics import association

from benchmarks.table import Row, print_table
from kpx_spacy.compute.database import shared_database
from kpx_spacy.corpus.job import Job
from kpx_spacy.corpus.results import Results
from kpx_spacy.corpus.run import rank_lists
from kpx_spacy.corpus.tokens.lexicon import CorpusLexicon
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.corpus.tokens.writing import write_shards
from kpx_spacy.readers import CorpusReader
from kpx_spacy.readers.demo import addresses
from kpx_spacy.settings import RankSettings
from kpx_spacy.store.output_folder import open_store
from kpx_spacy.store.tsv import copy_as_tsv

MIN_COUNT = 5
# Its way to longer phrases is a second model, on text in which the first has joined pairs.
_GENSIM = """
import json, sys, time
from gensim.models.phrases import Phrases

runs, min_count = json.load(sys.stdin), int(sys.argv[1])
start, cpu_start = time.perf_counter(), time.process_time()
pairs = Phrases(runs, min_count=min_count)
longer = Phrases(pairs.freeze()[runs], min_count=min_count)
scores = pairs.export_phrases() | longer.export_phrases()
ranked = sorted(scores, key=scores.get, reverse=True)
print([time.perf_counter() - start, time.process_time() - cpu_start, len(ranked)])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="default: all State of the Union addresses")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--gensim-python", help="an older Python that has gensim")
    args = parser.parse_args()
    print_table(rows(args.corpus, args.lang, args.gensim_python))


def rows(
    path: Path | None = None, lang: str = "en", gensim_python: str | None = None
) -> Iterator[Row]:
    settings = RankSettings(
        lists="phrases", phraseness="count-pmi", min_count=MIN_COUNT, max_words=4, names=True
    )
    with tempfile.TemporaryDirectory() as out, open_store(Path(out)) as store:
        documents = CorpusReader(path) if path else addresses(since=0)
        files = write_shards(documents, spacy.blank(lang), store.folder)
        lexicon = CorpusLexicon([file.tokens(store.folder) for file in files], lang, "lower")
        corpus = StoredCorpus(store.folder, files, lexicon)

        def ours() -> int:
            with shared_database(store.scratch):
                results = Results(out, rank_lists(Job(settings, store, corpus, None, None, [])))
                copy_as_tsv(results.table_file("phrases"), store.out / "phrases.tsv")
            return int(results.run["lists"]["phrases"]["rows"])

        seconds, cpu, n_rows = _timed(ours)
        runs, size = _runs_of_words(corpus), f"{corpus.n_words:,} words"
    peers = {"NLTK's three finders": _timed(lambda: _nltk(runs))}
    if gensim_python:
        command = [gensim_python, "-c", _GENSIM, str(MIN_COUNT)]
        timing = subprocess.check_output(command, input=json.dumps(runs), text=True)
        peers["gensim Phrases, twice"] = json.loads(timing)
    for name, (peer_seconds, peer_cpu, n_theirs) in peers.items():
        note = f"{cpu:.1f} CPU s against {peer_cpu:.1f}; {n_rows:,} rows against {n_theirs:,}"
        yield Row("Count and rank 2- to 4-grams", size, seconds, name, peer_seconds, note=note)


def _timed(rank: Callable[[], int]) -> tuple[float, float, int]:
    start, cpu_start = time.perf_counter(), time.process_time()
    n_rows = rank()
    return time.perf_counter() - start, time.process_time() - cpu_start, n_rows


def _runs_of_words(corpus: StoredCorpus) -> list[list[str]]:
    runs = []
    for shard in corpus:
        is_word = ~shard.is_punct
        words = np.array([form.lower() for form in shard.forms], dtype=object)[shard.form[is_word]]
        starts = np.flatnonzero((shard.starts_sentence | np.roll(shard.is_break, 1))[is_word])
        runs += [words[start:end].tolist() for start, end in pairwise([*starts, len(words)])]
    return runs


def _nltk(runs: list[list[str]]) -> int:
    scores = []
    for size in ("Bigram", "Trigram", "Quadgram"):
        finder = getattr(collocations, f"{size}CollocationFinder").from_documents(runs)
        finder.apply_freq_filter(MIN_COUNT)
        scores += finder.score_ngrams(getattr(association, f"{size}AssocMeasures").pmi)
    return len(sorted(scores, key=itemgetter(1), reverse=True))


if __name__ == "__main__":
    main()
