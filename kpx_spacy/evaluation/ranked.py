"""How good a ranked list of phrases is, given a gold list."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from kpx_spacy.arrays import running_total
from kpx_spacy.errors import KpxError, check_range
from kpx_spacy.evaluation.matching import Matcher

DEFAULT_CUTS = (10, 50, 100, 200)
CUT_HEADER = f"{'k':>7} {'precision':>10} {'recall':>7} {'F1':>7}"


class Cut(NamedTuple):
    """The scores of the first `k` phrases."""

    k: int
    precision: float
    recall: float
    f1: float

    def as_row(self) -> str:
        return f"{self.k:>7} {self.precision:>10.4f} {self.recall:>7.4f} {self.f1:>7.4f}"


@dataclass(frozen=True)
class RankingScores:
    """Places that a short list leaves empty are misses."""

    n_ranked: int
    n_gold: int
    n_found: int
    cuts: dict[int, Cut]
    best: Cut  # the first cut with the highest F1
    r_precision: float
    average_precision: float  # a gold phrase that the list lacks counts as 0
    average_precision_of_found: float  # judges the order alone

    def as_json(self) -> str:
        cuts = [cut._asdict() for cut in self.cuts.values()]
        return json.dumps(asdict(self) | {"cuts": cuts, "best": self.best._asdict()}, indent=2)

    def as_table(self) -> str:
        return "\n".join(
            [
                f"{self.n_ranked:,} ranked phrases find {self.n_found:,} of {self.n_gold:,}.",
                CUT_HEADER,
                *map(Cut.as_row, self.cuts.values()),
                f"{self.best.as_row()}  best F1",
                f"R-precision: {self.r_precision:.4f}",
                f"Average precision: {self.average_precision:.4f} "
                f"({self.average_precision_of_found:.4f} over the phrases found)",
            ]
        )


def evaluate_ranking(
    ranking: Iterable[str],
    gold: Iterable[str],
    *,
    ks: Iterable[int] = DEFAULT_CUTS,
    match: str = "exact",
    lang: str | None = None,
) -> RankingScores:
    """Score phrases, best first. One that repeats an earlier one under `match` is skipped."""
    is_hit, n_gold = Matcher(match, lang).hits(ranking, gold)
    if not n_gold:
        raise KpxError("The gold list holds no phrases.")
    found = running_total(is_hit)

    def cut(k: int) -> Cut:
        check_range("A cut k", k, 1)
        n_hits = int(found[min(k, len(is_hit))])
        return Cut(k, n_hits / k, n_hits / n_gold, 2 * n_hits / (k + n_gold))

    ranks = np.flatnonzero(is_hit) + 1
    return RankingScores(
        n_ranked=len(is_hit),
        n_gold=n_gold,
        n_found=len(ranks),
        cuts={k: cut(k) for k in ks},
        best=max(map(cut, ranks.tolist() or [1]), key=lambda scores: scores.f1),
        r_precision=cut(n_gold).precision,
        average_precision=summed_precision(is_hit) / n_gold,
        average_precision_of_found=summed_precision(is_hit) / max(len(ranks), 1),
    )


def summed_precision(is_hit: np.ndarray) -> float:
    """The sum of the precision at each hit."""
    ranks = np.flatnonzero(is_hit) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum())
