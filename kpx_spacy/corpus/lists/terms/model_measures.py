"""Keyness between a finetuned model and its base, alone or in the thesis's sum with phraseness."""

import numpy as np
import pandas as pd

from kpx_spacy.corpus.counting.ngrams import Ngrams
from kpx_spacy.corpus.scoring.contexts import Sampling
from kpx_spacy.corpus.scoring.ngram_evidence import NgramEvidence
from kpx_spacy.corpus.scoring.rounds import score_in_rounds
from kpx_spacy.mlm.evidence import Phraseness

# For each name, the measure of `Keyness`, and whether phraseness of the same kind is added.
MODEL_MEASURES = {
    "ideal": ("ideal", False),
    "simplified": ("simplified", False),
    "model-log-ratio": ("log_ratio", False),
    "thesis-ideal": ("ideal", True),
    "thesis-simplified": ("simplified", True),
}


class ModelScores:
    """One of `MODEL_MEASURES` for n-gram types. Both models see the same contexts."""

    def __init__(self, pair: tuple[Sampling, Sampling], ngrams: Ngrams, name: str) -> None:
        from kpx_spacy.mlm.keyness_evidence import Keyness

        measure, adds_phraseness = MODEL_MEASURES[name]
        self._keyness, self._lengths = Keyness(measure), ngrams.table["n_tokens"].to_numpy()
        self._sides = [NgramEvidence(ngrams, side, self._keyness) for side in pair]
        self._phraseness = Phraseness(measure) if adds_phraseness else None
        self._inner = NgramEvidence(ngrams, pair[0], self._phraseness or Phraseness())

    def table(self, ids: np.ndarray, max_contexts: int | str) -> pd.DataFrame:
        """`score`, `keyness` and `contexts`, and `phraseness` if it is part of the score."""
        scores = score_in_rounds(
            ids,
            self._raise_to,
            lambda: self._parts(ids).sum(axis=1, skipna=False).to_numpy(),
            max_contexts,
            "Scoring key phrases",
        )
        return self._parts(ids).assign(score=scores, contexts=self._sides[0].contexts(ids))

    def word_log_probabilities(self, words: np.ndarray) -> list[np.ndarray]:
        """The mean of scored single words, on the foreground and on the background model."""
        return [side.own_columns(words, 1)[:, 0] for side in self._sides]

    def _raise_to(self, ids: np.ndarray, size: int, label: str) -> bool:
        gains = [side.raise_to(ids, size, label) for side in self._sides]
        if self._phraseness:
            gains.append(self._inner.raise_to(ids[self._lengths[ids] > 1], size, label))
        return any(gains)

    def _parts(self, ids: np.ndarray) -> pd.DataFrame:
        parts, lengths = pd.DataFrame({"keyness": np.nan}, index=ids), self._lengths[ids]
        for length in np.unique(lengths).tolist():
            same = ids[lengths == length]
            foreground, background = (side.evidence(same) for side in self._sides)
            parts.loc[same, "keyness"] = self._keyness.score(foreground, background, length)
        if self._phraseness:
            # A single word is as likely alone as it is with itself.
            parts["phraseness"], phrases = 0.0, ids[lengths > 1]
            parts.loc[phrases, "phraseness"] = self._inner.apply(phrases, self._phraseness.score)
        return parts
