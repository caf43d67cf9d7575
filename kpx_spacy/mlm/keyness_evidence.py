"""How much likelier a foreground model finds a phrase than a background model does."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.measures.phraseness import pointwise_kl, product_over_pairs
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.mlm.evidence import Evidence, Layout, whole_span_layout, word_by_word_layout
from kpx_spacy.mlm.finetune.folder import ModelFolder

KEYNESS_MEASURES = ("ideal", "simplified", "log_ratio", "gain")


@dataclass(frozen=True)
class Keyness:
    """A keyness measure for phrases of one word and more. Both models get the same probes.

    `ideal` and `simplified` are the thesis's informativeness, with one word masked at a time.
    They differ only in a corpus, where `simplified` pools its evidence by word pair.
    `log_ratio` is the bits that the foreground model gains on the phrase masked whole, and
    `gain` is the same for each word.
    """

    measure: str = "ideal"

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, KEYNESS_MEASURES)

    @property
    def masks_whole(self) -> bool:
        return self.measure in ("log_ratio", "gain")

    def layout(self, length: int) -> Layout:
        if self.masks_whole:
            return whole_span_layout(length)
        return word_by_word_layout(length)

    def stretches(self, length: int) -> list[tuple[int, int]]:
        """The offsets and lengths whose evidence a phrase of this length needs."""
        size = min(length, 2) if self.measure == "simplified" else length
        return [(offset, size) for offset in range(length - size + 1)]

    def score(self, foreground: Evidence, background: Evidence, length: int) -> np.ndarray:
        log_p, log_q = (self._log_probability(side, length) for side in (foreground, background))
        if not self.masks_whole:
            return pointwise_kl(log_p, log_q)
        return (log_p - log_q) / (length if self.measure == "gain" else 1)

    def _log_probability(self, evidence: Evidence, length: int) -> np.ndarray:
        parts = [evidence(*stretch) for stretch in self.stretches(length)]
        if len(parts) == 1:
            return parts[0].sum(axis=1)
        return product_over_pairs(np.stack(parts, axis=1))


def default_background(foreground: str, lang: str) -> str:
    """Models of one family share a vocabulary, so a wrong base would pass unnoticed."""
    return ModelFolder(Path(foreground)).base_model() or default_model(lang)


def check_same_vocabulary(foreground: Engine, background: Engine) -> None:
    """Refuse two models whose probabilities are over different pieces."""
    ours, theirs = (e.aligner.vocabulary() for e in (foreground, background))
    if ours != theirs:
        raise KpxError(
            f"The foreground model {foreground.model!r} and the background model "
            f"{background.model!r} have different vocabularies ({len(ours):,} and "
            f"{len(theirs):,} pieces, {len(ours & theirs):,} in common), so they split words "
            "differently and their probabilities cannot be compared. Use as the background the "
            "model that the foreground was finetuned from."
        )
