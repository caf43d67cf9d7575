"""Which idioms a corpus is searched for: the head's finds, and the user's entries."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.database import Columns, query
from kpx_spacy.corpus.scoring.tagging import CorpusTagger
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.idioms.citation import carrying_lemmas, citation_form, idiom_key

# More than the largest dictionaries of idioms have. It keeps memory and the search's pace steady.
MOST_FOUND_TYPES = 20_000
_CITATIONS_OF_A_TYPE = 8
# Sums of integers do not depend on their order.
_STEPS = 10_000


def take_inventory(
    corpus: StoredCorpus, tagger: CorpusTagger | None, entries: Sequence[str]
) -> pd.DataFrame:
    """A row for each idiom: its `key`, its citation form `phrase`, and whether it is `listed`.

    `support` is the sum of the confidences of its finds, and `best` their highest. `carrying`
    counts up to two of its words that have a meaning of their own.
    """
    lang = corpus.lexicon.lang
    listed = {idiom_key(entry, lang): entry for entry in reversed(entries)}
    finds = _finds(corpus, tagger) if tagger else pd.DataFrame(columns=["key", "support", "best"])
    citations: dict[str, dict[str, int]] = defaultdict(dict)
    for row in finds.to_dict("records"):
        citations[row["key"]][row["citation"]] = row["support"]
    table = finds.groupby("key").agg({"support": "sum", "best": "max"}).astype(float) / _STEPS
    table = table.reindex(sorted({*citations, *listed}), fill_value=0.0)
    table["phrase"] = [
        listed.get(key) or citation_form(citations[key], lang) for key in table.index
    ]
    table["carrying"] = [min(len(carrying_lemmas(phrase, lang)), 2) for phrase in table["phrase"]]
    table["listed"] = table.index.isin(listed)
    return table.reset_index(names="key")


def _finds(corpus: StoredCorpus, tagger: CorpusTagger) -> pd.DataFrame:
    def rows(shard: Shard) -> Columns:
        membership, finds, citations = tagger.tags(shard)
        is_new = ~shard.is_repeat[finds.start]
        keys = [idiom_key(citation, shard.lang) for citation in citations[is_new]]
        return {
            "key": pa.array(keys, pa.string()),
            "citation": pa.array(citations[is_new], pa.string()),
            "confidence": (_STEPS * finds[is_new].mean(membership)).astype(np.int64),
        }

    return query(
        f"""select key, citation, sum(confidence)::bigint as support, max(confidence) as best
            from rows
            where key in (select key from rows group by key
                          order by max(confidence) desc, key limit {MOST_FOUND_TYPES})
            group by key, citation
            qualify row_number() over (partition by key order by support desc, citation)
                    <= {_CITATIONS_OF_A_TYPE}""",
        map(rows, corpus),
    )
