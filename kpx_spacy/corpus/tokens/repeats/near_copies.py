"""Documents that mostly copy an earlier one, and which of their sentences are the copied ones.

A sample of the shingles proposes a few sources for a document, and all shingles of those pairs
then decide, so the work grows with the corpus and not its square.
"""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.arrays import covered, find_sorted
from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import query
from kpx_spacy.compute.sorting import Columns, Groups, by_key, grouped, taken
from kpx_spacy.corpus.tokens.repeats.keys import Shards
from kpx_spacy.corpus.tokens.repeats.shingles import (
    NO_SHINGLE,
    SHINGLE_WORDS,
    ShingleFile,
    shingles,
)

MIN_WORDS = 50
_SAMPLE_ONE_IN = 4
# Far below the half that decides, because a short document has only a dozen sampled shingles.
_MIN_SAMPLED_SHARE = 0.125
_SOURCES_TRIED = 3


def find_near_copies(
    shards: Shards, words: np.ndarray, passed_over: np.ndarray, scratch: Path | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """The copies, and `shard`, `start` and `end` of their sentences that are mostly shared.

    The copies have `document`, its `source` and the `shared` part of its shingles, which is over
    half. `words` is each document's length. Those `passed_over` are neither copy nor source.
    """
    with tempfile.TemporaryFile(dir=scratch) as file:
        stored = ShingleFile(file, words)
        pairs = _propose(shards, stored, passed_over, scratch)
        pairs = pairs[words[pairs["document"]] >= MIN_WORDS]
        shared = [
            np.mean(find_sorted(source, stored.distinct(document)) >= 0)
            for document, source in _with_sources(pairs, stored)
        ]
        copies = pairs.assign(shared=np.array(shared, dtype=float)).query("shared > 0.5")
        best = copies.sort_values("shared", ascending=False, kind="stable")
        copies = best.drop_duplicates("document").sort_values("source")
        return copies, _copied_sentences(shards, _shared_runs(copies, stored))


def _with_sources(pairs: pd.DataFrame, stored: ShingleFile) -> Iterator[tuple[int, np.ndarray]]:
    """Each document with its source's shingles. The pairs are sorted by source."""
    for source, own in groupby(zip(pairs["source"], pairs["document"], strict=True), itemgetter(0)):
        keys = stored.distinct(source)
        yield from ((document, keys) for _, document in own)


def _shared_runs(copies: pd.DataFrame, stored: ShingleFile) -> np.ndarray:
    """The first word and the end of each run of shared shingles, counted through the corpus."""
    runs = [np.empty((0, 2), dtype=np.int64)]
    for document, source in _with_sources(copies, stored):
        is_shared = find_sorted(source, stored.in_order(document)) >= 0
        edges = np.flatnonzero(np.diff(is_shared, prepend=False, append=False)).reshape(-1, 2)
        runs.append(edges + stored.first_word[document] + [0, SHINGLE_WORDS - 1])
    return np.sort(np.concatenate(runs), axis=0)


def _copied_sentences(shards: Shards, runs: np.ndarray) -> np.ndarray:
    spans, first_word = [np.empty((0, 3), dtype=np.int64)], 0
    for shard in shards if len(runs) else ():
        sentence, bounds = shard.sentence[~shard.is_punct], shard.sentence_bounds
        own = runs[slice(*np.searchsorted(runs[:, 0], [first_word, first_word + len(sentence)]))]
        is_shared = covered(own[:, 0] - first_word, own[:, 1] - first_word, len(sentence))
        copied = np.flatnonzero(2 * np.bincount(sentence, is_shared) > np.bincount(sentence))
        number = np.full(len(copied), shard.number)
        spans.append(np.stack([number, bounds[copied], bounds[copied + 1]], axis=1))
        first_word += len(sentence)
    return np.concatenate(spans)


def _propose(
    shards: Shards, stored: ShingleFile, passed_over: np.ndarray, scratch: Path | None
) -> pd.DataFrame:
    """Each sampled shingle votes for the first and for the latest earlier document that has it.

    On the way, this fills `stored`.
    """
    n_sampled, n_seen = np.zeros((2, len(stored.first_word)), dtype=np.int64)

    def samples() -> Iterator[Columns]:
        for document, keys in in_threads(shingles, shards):
            stored.append(keys)
            rows = np.flatnonzero((keys % np.uint64(_SAMPLE_ONE_IN) == 0) & (keys != NO_SHINGLE))
            rows = rows[~np.isin(document[rows], passed_over)]
            yield {"key": keys[rows], "document": document[rows]}

    def votes() -> Iterator[Columns]:
        for holders, later, ballots in grouped(by_key, samples(), _vote, scratch):
            np.add.at(n_sampled, holders, 1)
            np.add.at(n_seen, later, 1)
            yield ballots

    pairs = query(
        f"""select document, source from rows group by document, source
            qualify row_number() over (
                partition by document order by count(*) desc, source) <= {_SOURCES_TRIED}
            order by source, document""",
        votes(),
        scratch,
    )
    return pairs[(n_seen >= _MIN_SAMPLED_SHARE * n_sampled)[pairs["document"]]]


def _vote(rows: Columns) -> tuple[np.ndarray, np.ndarray, Columns]:
    """The documents that hold each shingle, those of them that are not its first, and the votes."""
    rows = taken(rows, Groups(rows["key"], rows["document"]).first)
    holders, place = rows["document"], Groups(rows["key"]).places()
    later, third_on = np.flatnonzero(place), np.flatnonzero(place > 1)
    ballots = {
        "document": holders[np.concatenate([later, third_on])],
        "source": holders[np.concatenate([later - place[later], third_on - 1])],
    }
    return holders, holders[later], ballots
