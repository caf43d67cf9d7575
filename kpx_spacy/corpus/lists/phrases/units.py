"""The default ranking: whole, conventional units. `docs/phrases.md` gives the reasons."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting import wholeness
from kpx_spacy.corpus.counting.filters import passing
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.lists.phrases.cohesion import UnitCohesion
from kpx_spacy.corpus.scoring.contexts import Sampling

# Below this count-based npmi, two sides of a phrase meet about as often as by chance.
_LEAST_ASSOCIATION = 0.15
# With a determiner in front, much of what the model finds is the grammar of any noun phrase.
_WEIGHT_AFTER_DETERMINER = 0.75


def find_units(ngrams: Ngrams, ids: np.ndarray) -> tuple[np.ndarray, pd.DataFrame, pd.Series]:
    """By counts alone: the whole units, their and their parts' splits, and each part's unit."""
    otherwise = (
        "Every candidate is plain grammar, or no commoner than chance. Lower --min-count, or "
        "list them all with --phraseness npmi."
    )
    is_unit = ngrams.mean(wholeness.has_unit_shape, ids) >= 0.5
    has_shape = is_unit | (ngrams.mean(wholeness.has_formula_shape, ids) >= 0.5)
    ids, is_unit = passing(ids, has_shape, otherwise), is_unit[has_shape]
    splits = wholeness.split_associations(ngrams, ids)
    is_unit[~is_unit] = wholeness.is_formula(ngrams, ids[~is_unit], splits)
    ids = passing(ids, is_unit & (splits["weakest"] > _LEAST_ASSOCIATION), otherwise)
    wholes = wholeness.find_wholes(ngrams, ids)
    return np.setdiff1d(ids, wholes.index), splits.loc[ids], wholes


def unit_scores(
    sampling: Sampling, rough: Callable[[], Sampling], ngrams: Ngrams, ids: np.ndarray
) -> pd.DataFrame:
    """`score` and its factors for the candidates that are whole units."""
    units, splits, wholes = find_units(ngrams, ids)
    table = pd.DataFrame(
        {
            "freedom": wholeness.freedom(ngrams, units),
            "exclusivity": splits["exclusivity"][units],
            "at_edge": ngrams.mean(wholeness.at_clause_edge, units),
        }
    )
    weight = table["freedom"] * (1 + (table["exclusivity"] + table["at_edge"]) / 4)
    weight[ngrams.mean(wholeness.opens_with_determiner, units) > 0.5] *= _WEIGHT_AFTER_DETERMINER
    measured = UnitCohesion(sampling, ngrams, splits, wholes).table(weight.to_numpy(), rough)
    table = measured[["cohesion"]].join(table).join(measured.drop(columns="cohesion"))
    parts = ngrams.describe(wholes.index.to_numpy())["phrase"].groupby(wholes).agg(" | ".join)
    table = table.assign(parts=parts.reindex(units, fill_value=""))
    is_outshone = wholeness.is_outshone(ngrams, units, table["score"].to_numpy())
    table.loc[is_outshone, ["freedom", "score"]] *= 0
    return table
