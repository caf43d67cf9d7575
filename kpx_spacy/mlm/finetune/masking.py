"""Which pieces the model has to guess."""

from dataclasses import dataclass

import numpy as np

from kpx_spacy.mlm.finetune.blocks import STARTS_WORD, UNMASKABLE, Blocks
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.passes import Batch

_CHANCE_THAT_A_SPAN_ENDS = 0.5


@dataclass(frozen=True)
class Masker:
    settings: FinetuneSettings
    mask_id: int
    vocabulary_size: int

    def __call__(self, blocks: Blocks, random: np.random.Generator) -> Batch:
        """The blocks with masks in place, and the pieces under them."""
        ids, roles = blocks.ids.astype(np.int64).ravel(), blocks.roles.ravel()
        maskable = np.flatnonzero(roles != UNMASKABLE)
        by_span = self.settings.masks == "spans"
        units = self._spans(roles[maskable], random) if by_span else np.arange(len(maskable))
        positions = maskable[_choose_units(units, self.settings.mask_share, random)]
        targets = ids[positions]
        ids[positions] = self.mask_id if by_span else self._berts_mixture(targets, random)
        return Batch([ids.reshape(blocks.ids.shape)], positions, targets)

    def _spans(self, roles: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Cut the text into spans of whole words, and give each piece its span's number."""
        words = np.cumsum(roles == STARTS_WORD)
        lengths = random.geometric(_CHANCE_THAT_A_SPAN_ENDS, len(roles) + 1)
        lengths = lengths.clip(max=self.settings.max_span_words)
        return np.repeat(np.arange(len(lengths)), lengths)[words]

    def _berts_mixture(self, targets: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """80% masks, 10% random pieces, 10% unchanged."""
        draw = random.random(len(targets))
        others = random.integers(self.vocabulary_size, size=len(targets))
        return np.select([draw < 0.8, draw < 0.9], [self.mask_id, others], targets)


def _choose_units(units: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """For each piece, whether it is in one of the random units that make up `share` of them."""
    sizes = np.bincount(units)
    order = random.permutation(len(sizes))
    is_chosen = np.zeros(len(sizes), dtype=bool)
    is_chosen[order] = np.cumsum(sizes[order]) - sizes[order] < share * len(units)
    return is_chosen[units]
