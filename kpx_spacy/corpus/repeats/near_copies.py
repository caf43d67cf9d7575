"""Documents that mostly copy an earlier one, and which of their sentences are the copied ones.

A shingle is a run of five words. A sample of the shingles proposes a few sources for a document,
and all shingles of those pairs then decide, so the work grows with the corpus and not its square.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from kpx_spacy.arrays import covered
from kpx_spacy.corpus.database import Columns, query
from kpx_spacy.corpus.hashing import mix
from kpx_spacy.corpus.repeats.keys import Shards, token_keys
from kpx_spacy.corpus.shard import Shard

SHINGLE_WORDS = 5
MIN_WORDS = 50
_SAMPLE_ONE_IN = 4
# Far below the half that decides, because a short document has only a dozen sampled shingles.
_MIN_SAMPLED_SHARE = 0.125
_SOURCES_TRIED = 3


def find_near_copies(shards: Shards, words: np.ndarray, scratch: Path | None) -> pd.DataFrame:
    """`document`, its `source` and the `shared` part of its shingles, where that is over half.

    `words` is each document's length, and 0 for one that is to be passed over.
    """
    pairs = _propose(shards, words, scratch)
    pairs = pairs[words[pairs["document"]] >= MIN_WORDS]
    if pairs.empty:
        return pairs.assign(shared=0.0)
    return query(
        """with asked as (select distinct document, source, key, is_asked from rows),
                answered as (
                    select document, source, is_asked,
                           bool_or(not is_asked) over (partition by source, key) as is_shared
                    from asked)
           select document, source, avg(is_shared::int) as shared from answered where is_asked
           group by document, source having shared > 0.5
           qualify row_number() over (partition by document order by shared desc, source) = 1
           order by document""",
        _paired_shingles(shards, pairs),
        scratch,
    )


def copied_sentences(shards: Shards, copies: pd.DataFrame, scratch: Path | None) -> pd.DataFrame:
    """`shard`, `start` and `end` of the sentences whose words lie mostly in shared shingles."""
    if copies.empty:
        return pd.DataFrame(columns=["shard", "start", "end"], dtype=np.int64)
    # Neighbouring shingles come back as one run, which keeps the result small.
    runs = query(
        f"""with shared as (
                select shard, word from rows
                qualify is_asked and bool_or(not is_asked) over (partition by source, key)),
            numbered as (
                select *, word - row_number() over (partition by shard order by word) as run
                from shared)
            select shard, min(word) as first, max(word) + {SHINGLE_WORDS} as last
            from numbered group by shard, run""",
        _paired_shingles(shards, copies),
        scratch,
    )
    parts = []
    for shard in shards:
        own, sentence = runs[runs["shard"] == shard.number], shard.sentence[~shard.is_punct]
        is_shared = covered(own["first"].to_numpy(), own["last"].to_numpy(), len(sentence))
        copied = np.flatnonzero(2 * np.bincount(sentence, is_shared) > np.bincount(sentence))
        start, end = shard.sentence_bounds[copied], shard.sentence_bounds[copied + 1]
        parts.append(pd.DataFrame({"shard": shard.number, "start": start, "end": end}))
    return pd.concat(parts)


def _propose(shards: Shards, words: np.ndarray, scratch: Path | None) -> pd.DataFrame:
    """Each sampled shingle votes for the first and for the latest earlier document that has it."""

    def sample(shard: Shard) -> Columns:
        _, document, key = _shingles(shard)
        is_sampled = (key % np.uint64(_SAMPLE_ONE_IN) == 0) & (words[document] > 0)
        return {"document": document[is_sampled], "key": key[is_sampled]}

    return query(
        f"""with shingles as (select distinct document, key from rows),
                 sizes as (select document, count(*) as size from shingles group by all),
                 holders as (
                     select document, key, min(document) over earlier as first,
                            lag(document) over earlier as latest
                     from shingles window earlier as (partition by key order by document)
                     qualify latest is not null),
                 votes as (
                     select document, key, first as source from holders
                     union select document, key, latest from holders),
                 seen as (select document, count(*) as n_seen from holders group by all)
            select document, source
            from votes join sizes using (document) join seen using (document)
            where n_seen >= {_MIN_SAMPLED_SHARE} * size group by document, source
            qualify row_number() over (
                partition by document order by count(*) desc, source) <= {_SOURCES_TRIED}""",
        map(sample, shards),
        scratch,
    )


def _paired_shingles(shards: Shards, pairs: pd.DataFrame) -> Iterator[Columns]:
    """A source's shingles once, and those of a document (`is_asked`) once for each source."""
    sources = pairs["source"].unique()
    roles = pd.concat(
        [
            pairs[["document", "source"]].assign(is_asked=True),
            pd.DataFrame({"document": sources, "source": sources, "is_asked": False}),
        ]
    )
    for shard in shards:
        word, document, key = _shingles(shard)
        shingles = pd.DataFrame({"word": word, "document": document, "key": key})
        rows = shingles.merge(roles, on="document").assign(shard=shard.number)
        yield {name: rows[name].to_numpy() for name in rows.columns}


def _shingles(shard: Shard) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each shingle's place among the shard's words, its document, and its key."""
    words, document = token_keys(shard)[~shard.is_punct], shard.document[~shard.is_punct]
    last = document[SHINGLE_WORDS - 1 :]
    first = np.flatnonzero(document[: len(last)] == last)
    keys = sum(mix(words[first + place], place) for place in range(SHINGLE_WORDS))
    return first, document[first], np.asarray(keys)
