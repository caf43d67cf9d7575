"""How far micro F1 might move on other documents of the same kind."""

import numpy as np

_N_SAMPLES = 2000
_BOUNDS = (0.025, 0.975)


def paired_intervals(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% intervals of each system's F1, and of its lead over the first system.

    `counts` has, by document and system, the hits, the predictions and the gold phrases. Every
    system is scored on the same samples of documents, so the luck of a sample cancels in a lead.
    """
    random, n_documents = np.random.default_rng(0), len(counts)
    rows = counts.reshape(n_documents, -1).astype(np.float64)
    sums = [
        np.bincount(random.integers(n_documents, size=n_documents), minlength=n_documents) @ rows
        for _ in range(_N_SAMPLES)
    ]
    n_hits, n_made, n_gold = np.reshape(sums, (_N_SAMPLES, -1, 3)).T
    f1 = 2 * n_hits / (n_made + n_gold)
    return np.quantile(f1, _BOUNDS, axis=1).T, np.quantile(f1 - f1[0], _BOUNDS, axis=1).T
