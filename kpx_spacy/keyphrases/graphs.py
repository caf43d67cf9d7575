"""What the graph methods share: co-occurrence, and PageRank."""

import numpy as np
from scipy import sparse

_DAMPING = 0.85
_N_STEPS = 100  # The error shrinks by the damping with each.


def cooccurrences(nodes: np.ndarray, window: int) -> sparse.coo_array:
    """How often two different nodes stand within one window of a sequence; symmetric."""
    gaps = range(1, window)
    left = np.concatenate([nodes[:-gap] for gap in gaps])
    right = np.concatenate([nodes[gap:] for gap in gaps])
    left, right = left[left != right], right[left != right]
    counts = sparse.coo_array((np.ones(len(left)), (left, right)), shape=(nodes.max() + 1,) * 2)
    return (counts + counts.T).tocoo()


def edge_cosines(edges: sparse.coo_array, unit_vectors: np.ndarray) -> np.ndarray:
    """Kept below 1, so that a distance is never zero."""
    cosines = np.einsum("ij,ij->i", unit_vectors[edges.row], unit_vectors[edges.col])
    return np.minimum(cosines, 0.999)


def pagerank(edges: sparse.coo_array, weights: np.ndarray, restart: np.ndarray) -> np.ndarray:
    """The ranks of a walk along weighted edges that restarts in proportion to `restart`."""
    restart = restart / restart.sum() if restart.any() else np.full(len(restart), 1 / len(restart))
    totals = np.bincount(edges.row, weights, len(restart))
    shares = weights / np.where(totals > 0, totals, 1)[edges.row]
    step = sparse.csr_array((shares, (edges.col, edges.row)), shape=(len(restart),) * 2)
    ranks = restart
    for _ in range(_N_STEPS):
        ranks = _DAMPING * (step @ ranks)
        ranks += (1 - ranks.sum()) * restart
    return ranks
