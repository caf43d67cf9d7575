"""The default ranking: whole, conventional units. `docs/phrases.md` gives the reasons."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting import wholeness
from kpx_spacy.corpus.counting.filters import passing
from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.scoring.contexts import Sampling, TypeEvidence, by_length
from kpx_spacy.corpus.scoring.rounds import score_in_rounds
from kpx_spacy.measures.phraseness import cohesion
from kpx_spacy.mlm.evidence import BOUNDARY_COLUMNS, end_words_layout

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


def unit_scores(sampling: Sampling, ngrams: Ngrams, ids: np.ndarray) -> pd.DataFrame:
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
    model = _UnitCohesion(sampling, ngrams, splits, wholes)
    scores = score_in_rounds(
        units,
        model.raise_to,
        lambda: weight.to_numpy() * model.cohesion(units),
        sampling.max_contexts,
        "Scoring phrases",
    )
    table.insert(0, "cohesion", model.cohesion(units))
    table["contexts"] = model.evidence.contexts[units]
    table[list(BOUNDARY_COLUMNS["both"])] = model.evidence.columns(4)[units]
    parts = ngrams.describe(wholes.index.to_numpy())["phrase"].groupby(wholes).agg(" | ".join)
    table = table.assign(score=scores, parts=parts.reindex(units, fill_value=""))
    table.loc[wholeness.is_outshone(ngrams, units, scores), ["freedom", "score"]] *= 0
    return table


class _UnitCohesion:
    """The model's view of units. Completing a stump must not cost it its place in the list, so a
    unit is as cohesive as the best of itself and the parts folded into it."""

    def __init__(
        self, sampling: Sampling, ngrams: Ngrams, splits: pd.DataFrame, wholes: pd.Series
    ) -> None:
        self._ids = splits.index.to_numpy()
        self._unit = wholes.reindex(self._ids).fillna(splits.index.to_series()).to_numpy(np.int64)
        prober = sampling.prober
        self.evidence = TypeEvidence(ngrams, sampling, by_length(end_words_layout))
        self._n_words = ngrams.table.loc[self._ids, ["n_words"]].to_numpy(np.int64)
        self._n_pieces = ngrams.mean(prober.end_word_pieces, self._ids, threads=False).clip(min=1)
        # The model can say little of a word that it knows only in pieces: counts set a floor.
        self._floor = (1 - 1 / self._n_pieces) * splits[["first", "last"]].to_numpy() ** 2

    def raise_to(self, units: np.ndarray, size: int, label: str) -> bool:
        return self.evidence.raise_to(self._ids[np.isin(self._unit, units)], size, label)

    def cohesion(self, units: np.ndarray) -> np.ndarray:
        log_probs = self.evidence.columns(4)[self._ids]
        ends = cohesion(log_probs[:, ::2], log_probs[:, 1::2], self._n_words, self._n_pieces)
        own = pd.Series(np.sqrt(np.maximum(ends, self._floor).prod(axis=1)), self._ids)
        return own.groupby(self._unit).max()[units].where(own[units].notna()).to_numpy()
