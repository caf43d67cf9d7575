"""What the graph methods share: co-occurrence, and PageRank."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

_DAMPING = 0.85
_N_STEPS = 100  # The error shrinks by the damping with each.
# Less than any edge weighs, and more than rounding leaves of none.
_NO_WEIGHT = 1e-12


def cooccurrences(
    nodes: np.ndarray, window: int, weights: np.ndarray | None = None
) -> sparse.coo_array:
    """How often two different nodes stand within one window of a sequence; symmetric.

    A negative number only takes up a place. A pair counts by the weight of its first place.
    """
    weights = np.ones(len(nodes)) if weights is None else weights
    gaps = range(1, window)
    left, values = (np.concatenate([row[:-gap] for gap in gaps]) for row in (nodes, weights))
    right = np.concatenate([nodes[gap:] for gap in gaps])
    kept = (left != right) & (left >= 0) & (right >= 0)
    counts = sparse.coo_array((values[kept], (left[kept], right[kept])), (nodes.max() + 1,) * 2)
    return (counts + counts.T).tocoo()


def edge_cosines(edges: sparse.coo_array, unit_vectors: np.ndarray) -> np.ndarray:
    """Kept below 1, so that a distance is never zero."""
    cosines = np.einsum("ij,ij->i", unit_vectors[edges.row], unit_vectors[edges.col])
    return np.minimum(cosines, 0.999)


def pagerank(edges: sparse.coo_array, weights: np.ndarray, restart: np.ndarray) -> np.ndarray:
    """A `walk` along these edges, with these weights."""
    return walk(sparse.csr_array((weights, (edges.col, edges.row)), (len(restart),) * 2), restart)


def walk(
    inflow: np.ndarray | sparse.csr_array | LinearOperator, restart: np.ndarray | None = None
) -> np.ndarray:
    """The ranks of a walk that restarts in proportion to `restart`, or else anywhere.

    A row of `inflow` has the weights of the edges that lead to a node.
    """
    ones = np.ones(inflow.shape[0])
    restart = ones / len(ones) if restart is None or not restart.any() else restart / restart.sum()
    totals = inflow.T @ ones
    shares = np.divide(_DAMPING, totals, out=np.zeros(len(ones)), where=totals > _NO_WEIGHT)
    ranks = restart
    for _ in range(_N_STEPS):
        ranks = inflow @ (shares * ranks)
        ranks += (1 - ranks.sum()) * restart
    return ranks
