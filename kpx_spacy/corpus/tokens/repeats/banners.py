"""Banners that are glued to the sentence after them, with no full stop or blank line between.

Such a banner differs from a formula that opens sentences by what comes next: a word such as "The"
or "We", with the capital that only the start of a sentence gives it.
"""

from pathlib import Path

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.compute.budget import in_threads
from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.tokens.repeats.keys import Shards, opening_keys, token_keys
from kpx_spacy.corpus.tokens.shard import Shard

MIN_WORDS = 4
_MIN_DOCUMENTS = 3
_MIN_OPENERS = 2
# What these introduce may begin with a capital inside a sentence.
_INTRODUCERS = frozenset(":;,\"'“”‘’„‚«»‹›")


def find_banners(shards: Shards, scratch: Path | None) -> np.ndarray:
    """The `opening_keys` of the corpus's glued banners."""
    found = query(
        f"""select key from rows group by key
            having count(distinct document) >= {_MIN_DOCUMENTS}
               and count(distinct opener) >= {_MIN_OPENERS}""",
        in_threads(_before_openers, shards),
        scratch,
    )
    return found["key"].to_numpy(np.uint64)


def banner_ends(shard: Shard, banners: np.ndarray) -> np.ndarray:
    """The position after each banner, unless its sentence simply goes on there."""
    if not len(banners):
        return np.empty(0, dtype=np.int64)
    may_start = ~shard.starts_sentence & ~shard.where_form(str.islower)
    ends = np.flatnonzero(may_start)
    return ends[np.isin(opening_keys(shard)[ends - 1], banners)]


def _before_openers(shard: Shard) -> Columns:
    usually = shard.lexicon.is_usually_capitalised
    is_opener = shard.is_stop & shard.where_odd_form(lambda f: f.istitle() and not usually(f))
    may_end = shard.space_after & ~shard.is_one_of(_INTRODUCERS)
    places = np.flatnonzero(is_opener & np.roll(may_end, 1))
    words = running_total(~shard.is_punct)
    starts = shard.sentence_bounds[shard.sentence[places]]
    places = places[words[places] - words[starts] >= MIN_WORDS]
    return {
        "key": opening_keys(shard)[places - 1],
        "opener": token_keys(shard)[places],
        "document": shard.document[places],
    }
