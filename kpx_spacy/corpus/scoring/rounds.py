"""Spending the model on the top of a list: few contexts for every type, more for the best."""

from collections.abc import Callable

import numpy as np

from kpx_spacy.corpus.scoring.contexts import ALL

_FIRST_CONTEXTS = 2
TOP_ROWS = 200


def sample_size(max_contexts: int | str, usual: int) -> int:
    """The contexts for each type that a setting asks for; `auto` takes the `usual` number."""
    return int({"auto": usual, "all": ALL}.get(str(max_contexts), max_contexts))


def score_in_rounds(
    ids: np.ndarray,
    raise_to: Callable[[np.ndarray, int, str], bool],
    score: Callable[[], np.ndarray],
    max_contexts: int | str,
    label: str,
) -> np.ndarray:
    """The score of each of `ids`, from as many contexts as `max_contexts` allows.

    `raise_to` works like `TypeEvidence.raise_to`, and `score` scores from the evidence so far.
    """
    if max_contexts != "auto":
        raise_to(ids, sample_size(max_contexts, ALL), label)
        return score()
    raise_to(ids, _FIRST_CONTEXTS, label)
    for n_best, contexts in _later_rounds(len(ids)):
        # More contexts let some types sink, and then others move up into their places.
        while raise_to(ids[best(score(), n_best)], contexts, f"{label}, best {n_best:,}"):
            pass
    return score()


def _later_rounds(n_rows: int) -> list[tuple[int, int]]:
    """How many of the best rows get how many contexts."""
    cited = max(TOP_ROWS, n_rows / 20)
    read = max(cited, min(n_rows / 6, 500))
    return [(int(2.5 * read), 4), (int(1.5 * read), 8), (int(1.25 * cited), 16)]


def best(scores: np.ndarray, n: int) -> np.ndarray:
    return np.argsort(-np.nan_to_num(scores, nan=-np.inf), kind="stable")[:n]
