"""Where a slot stands in a corpus, and which of its fillers the model gets to see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from kpx_spacy.corpus.search.rows import read_occurrences
from kpx_spacy.corpus.tokens.hashing import hash_short_spans
from kpx_spacy.corpus.tokens.shard import Shard
from kpx_spacy.text.spans import Spans

# The model sees this many tokens of the sentence on either side of a row's words.
_CONTEXT_TOKENS = 10
# A slot's expected words are a mean of this many lines.
EXAMPLES = 3


class Place(NamedTuple):
    """A filler's tokens `start:end` in a shard, within the line `line_start:line_end`."""

    shard: int
    line_start: int
    start: int
    end: int
    line_end: int


def places_of(around: Spans[Shard], start: np.ndarray, end: np.ndarray) -> pd.DataFrame:
    """The `Place` of fillers, whose lines reach beyond the spans `around` them."""
    shard = around.text
    sentence, bounds = shard.sentence[start], shard.sentence_bounds
    line_start = np.maximum(around.start - _CONTEXT_TOKENS, bounds[sentence])
    line_end = np.minimum(around.end + _CONTEXT_TOKENS, bounds[sentence + 1])
    columns = np.full(len(start), shard.number), line_start, start, end, line_end
    return pd.DataFrame(dict(zip(Place._fields, columns, strict=True)))


@dataclass
class FoundSlot:
    """A row's slot, written as in "spill the _". An idiom has its own `word` in the `examples`."""

    frame: str
    word: str | None = None
    examples: list[Place] = field(default_factory=list)
    _counts: list[pd.DataFrame] = field(default_factory=list)

    def count(self, shard: Shard, places: pd.DataFrame) -> None:
        """Add one shard's fillers. Each is shown in the first line that has it."""
        bounds = places["start"].to_numpy(), places["end"].to_numpy()
        words = hash_short_spans(shard.keys(by_lemma=False), *bounds)
        self._counts.append(_summed(places.assign(words=words, frequency=1).sort_values("start")))

    def fillers(self, most: int) -> tuple[dict[Place, int], int]:
        """Some with their frequencies, and how many there are.

        Half are the commonest. The others are the rarest, since that is where the odd ones are.
        """
        if not self._counts:
            return {}, 0
        table = _summed(pd.concat(self._counts))
        table = table.assign(length=table["end"] - table["start"])
        table = table.sort_values(["frequency", "length"], ascending=[False, True])
        n_common = -(-most // 2)
        rarest = table[n_common:].sort_values(["frequency", "length"])[: most - n_common]
        chosen = pd.concat([table[:n_common], rarest])
        places = map(Place._make, chosen[list(Place._fields)].to_numpy().tolist())
        return dict(zip(places, chosen["frequency"].tolist(), strict=True)), len(table)


def _summed(fillers: pd.DataFrame) -> pd.DataFrame:
    frequency = fillers.groupby("words")["frequency"].transform("sum").to_numpy()
    return fillers.assign(frequency=frequency).drop_duplicates("words")


class Rows(NamedTuple):
    """Some rows of a list: the phrase of each rank, and where to find their occurrences."""

    phrases: dict[int, str]
    occurrences_file: Path
    shard: Callable[[int], Shard]
    n_shards: int

    def by_shard(self) -> Iterator[tuple[Shard, dict[int, Spans[Shard]]]]:
        """Each shard, with each rank's occurrences in it."""
        for shard in map(self.shard, range(self.n_shards)):
            found = read_occurrences(
                self.occurrences_file, shard.number, np.array(list(self.phrases))
            )
            start, end = found["start"].astype(np.int64), found["end"].astype(np.int64)
            members = None
            if "members" in found:
                gapped = found["members"].astype(np.int64)
                members = np.where(gapped, gapped, (1 << end - start) - 1)
            spans = Spans(shard, start, end, members=members)
            yield shard, {rank: spans[found["rank"] == rank] for rank in self.phrases}
