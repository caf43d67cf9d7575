"""How evenly items are spread over the parts of a corpus.

Each formula is arranged so that the parts without the item need no visit: time and memory grow
with the number of non-zero counts, not with items times parts.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special

from kpx_spacy.measures.keyness import Floats


class Dispersion:
    """The dispersion of many items. Each method returns one value for each item.

    Item `items[i]` occurs `counts[i]` times in part `parts[i]`; entries may come in any order, and
    those of the same item and part add up. `part_sizes` holds the words of each part. Empty parts
    are left out. All measures but the range are NaN with fewer than two parts, and for an item
    that never occurs.
    """

    def __init__(
        self,
        items: ArrayLike,
        parts: ArrayLike,
        counts: ArrayLike,
        part_sizes: ArrayLike,
        *,
        n_items: int | None = None,
    ) -> None:
        items, sizes = np.asarray(items), np.asarray(part_sizes, dtype=np.float64)
        self._n_items = int(items.max(initial=-1)) + 1 if n_items is None else n_items
        self._n_parts = int(np.count_nonzero(sizes))
        table = sparse.csr_array(
            (counts, (items, parts)), shape=(self._n_items, len(sizes)), dtype=np.float64
        )
        table.eliminate_zeros()
        self._range = np.diff(table.indptr).astype(np.int64)
        self._items = np.repeat(np.arange(self._n_items), self._range)
        self._counts = table.data
        self._expected = sizes[table.indices] / sizes.sum()

    def range(self) -> NDArray[np.int64]:
        """The number of parts that hold the item."""
        return self._range

    def juilland_d(self) -> Floats:
        """Juilland's D on the parts' relative frequencies: 1 is even, 0 is all in one part."""
        squares = self._sum(self._shares(self._counts / self._expected) ** 2)
        squared_variation = np.maximum(self._n_parts * squares - 1, 0)
        return 1 - np.sqrt(squared_variation / max(self._n_parts - 1, 1))

    def carroll_d2(self) -> Floats:
        """Carroll's D2, the entropy of the parts' relative frequencies: 1 is even, 0 one part."""
        entropy = self._sum(special.entr(self._shares(self._counts / self._expected)))
        return entropy / np.log(max(self._n_parts, 2))

    def gries_dp(self) -> Floats:
        """Gries's deviation of proportions: 0 follows the part sizes, near 1 is clumped."""
        # Both sets of shares sum to 1, so half the absolute difference is the sum of the excesses.
        return self._sum(np.maximum(self._shares(self._counts) - self._expected, 0))

    def kl_divergence(self) -> Floats:
        """The divergence in bits of the item's shares from the part sizes: 0 follows them."""
        nats = self._sum(special.rel_entr(self._shares(self._counts), self._expected))
        return np.maximum(nats, 0) / np.log(2)

    def _shares(self, values: Floats) -> Floats:
        return values / np.bincount(self._items, values)[self._items]

    def _sum(self, values: Floats) -> Floats:
        sums = np.bincount(self._items, values, minlength=self._n_items)
        return np.where((self._range > 0) & (self._n_parts > 1), sums, np.nan)
