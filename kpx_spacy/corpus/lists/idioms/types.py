"""Idioms as types, with their counts and their forms."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from kpx_spacy.compute.database import Columns, query
from kpx_spacy.compute.progress import progress_bar
from kpx_spacy.corpus.counting.ngrams import MAX_FORMS, listed_forms
from kpx_spacy.corpus.counting.tallies import pack_places
from kpx_spacy.corpus.counting.types import Occurrences, Types
from kpx_spacy.corpus.lists.idioms.search import IdiomSearch, Uses
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus

_SUMS = ["frequency", "distinct", "gapped", "literal", "stumps", "matches", "confidence"]
_GAP = " … "


class IdiomTypes(Types):
    """`table` has the inventory's columns, and `frequency` and `distinct`, without literal uses.

    `gapped` counts those with a gap and `literal` the others. The head's `confidence` is that
    of the best match, and `mean_confidence` that of all in distinct sentences. `freedom` is
    the share that stands outside longer idioms.
    """

    def __init__(self, corpus: StoredCorpus, inventory: pd.DataFrame, search: IdiomSearch) -> None:
        super().__init__(corpus)
        self._search = search
        sums, best = np.zeros((len(inventory), len(_SUMS))), np.full(len(inventory), np.nan)
        with progress_bar("Counting idioms", corpus.n_words, "words") as advance:
            for shard in corpus:
                uses = search(shard)
                self.record(uses[uses.counts])
                np.add.at(sums, uses.type, _summands(uses))
                np.fmax.at(best, uses.type[uses.counts], uses.confidence[uses.counts])
                advance(int(np.count_nonzero(~shard.is_punct)))
        table = pd.DataFrame(sums, columns=_SUMS)
        mean = table.pop("confidence") / table.pop("matches")
        freedom = table["distinct"] / (table["distinct"] + table.pop("stumps"))
        self.table = inventory.join(table.astype(np.int64)).assign(
            freedom=freedom, confidence=best, mean_confidence=mean
        )

    def finder_elsewhere(self) -> Callable[[Shard], Occurrences]:
        """The shard must have been tagged."""

        def find(shard: Shard) -> Occurrences:
            uses = self._search(shard)
            return uses[uses.counts]

        return find

    def forms(self, ids: np.ndarray) -> np.ndarray:
        """The commonest spellings of the members of each of the rising `ids`."""

        def rows(found: Occurrences) -> Columns:
            places = pack_places(found.shard.number, found.start, found.end)
            return {
                "type": found.type,
                "form": pa.array(_spelt(found), pa.string()),
                "place": places,
            }

        forms = query(
            f"""select type, form, row_number() over
                       (partition by type order by count(*) desc, min(place)) as number
                from rows group by type, form qualify number <= {MAX_FORMS}
                order by type, number""",
            map(rows, self.occurrences(ids, with_repeats=True)),
            self.scratch,
        )
        return listed_forms(forms["type"].to_numpy(), forms["form"].tolist())


def _summands(uses: Uses) -> np.ndarray:
    counts, is_whole, is_new = uses.counts, ~uses.is_stump, ~uses.shard.is_repeat[uses.start]
    columns = {
        "frequency": counts,
        "distinct": counts & is_new,
        "gapped": counts & uses.has_gap,
        "literal": is_whole & uses.is_literal,
        "stumps": is_new & uses.is_stump,
        "matches": is_new & is_whole,
        "confidence": (is_new & is_whole) * uses.confidence,
    }
    return np.stack([columns[name] for name in _SUMS], axis=1)


def _spelt(found: Occurrences) -> list[str]:
    """Each as it is written, with a mark for a gap."""
    words, owners = found.member_words()
    starts_run = (np.diff(words, prepend=-1) != 1) | (np.diff(owners, prepend=-1) != 0)
    runs = found.shard.texts(words[starts_run], words[np.roll(starts_run, -1)] + 1)
    bounds = np.searchsorted(owners[starts_run], np.arange(len(found) + 1)).tolist()
    return [_GAP.join(runs[first:end]) for first, end in pairwise(bounds)]
