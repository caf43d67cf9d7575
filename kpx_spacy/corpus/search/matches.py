"""Where a search or a listed row was found."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from kpx_spacy.errors import KpxError

MOST_MATCHES = 20_000_000
MASK_BITS = 64


class Matches(NamedTuple):
    """Spans of tokens. Bit i of `members` says that token `start + i` is part of the match, and
    not of a gap in it. A mask of 0 means that all are."""

    shard: np.ndarray
    start: np.ndarray
    end: np.ndarray
    members: np.ndarray

    @classmethod
    def in_shard(
        cls, number: int, start: np.ndarray, end: np.ndarray, members: np.ndarray | None = None
    ) -> Self:
        members = np.zeros(len(start), np.uint64) if members is None else members
        shard = np.full(len(start), number, dtype=np.int32)
        return cls(shard, start.astype(np.int32), end.astype(np.int32), members.astype(np.uint64))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        kept, total = [cls.in_shard(0, np.empty(0), np.empty(0))], 0
        for part in parts:
            kept.append(part)
            if (total := total + part.size) > MOST_MATCHES:
                raise KpxError(
                    f"The search was stopped at {MOST_MATCHES:,} matches. Add a word, or choose "
                    "documents with --where."
                )
        return cls(*map(np.concatenate, zip(*kept, strict=True)))

    @property
    def size(self) -> int:
        return len(self.start)

    def take(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(*(column[chosen] for column in self))

    def by_shard(self) -> Iterator[tuple[int, np.ndarray, Self]]:
        """Each shard's number, the indices of its matches, and those."""
        order = np.argsort(self.shard, kind="stable")
        is_sorted = (self.shard[1:] >= self.shard[:-1]).all()
        grouped = self if is_sorted else self.take(order)
        numbers = np.arange(self.shard.max(initial=0) + 2, dtype=np.int32)
        for number, (first, past) in enumerate(pairwise(np.searchsorted(grouped.shard, numbers))):
            if first < past:
                yield number, order[first:past], grouped.take(slice(first, past))
