"""A corpus's commonest words, for heads that keep a vector for each."""

import numpy as np
import torch
from spacy.strings import hash_string  # type: ignore[attr-defined]
from torch import Tensor, nn

from kpx_spacy.arrays import find_sorted
from kpx_spacy.text.words import Words, remembered

_LEAST_COUNT = 2  # So training meets unknown words too.


class Vocabulary(nn.Module):
    """Numbers words below `size`, whatever their case. An unknown word is 0."""

    keys: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.full((size - 1,), np.iinfo(np.int64).max))

    def learn(self, text: Words) -> None:
        keys, counts = np.unique(_word_keys(text), return_counts=True)
        common = np.argsort(-counts, kind="stable")[: len(self.keys)]
        known = np.sort(keys[common[counts[common] >= _LEAST_COUNT]])
        self.keys[: len(known)] = torch.from_numpy(known)

    def forward(self, text: Words, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        return find_sorted(self.keys.cpu().numpy(), _word_keys(text)[words]) + 1


@remembered
def _word_keys(text: Words) -> np.ndarray:
    return np.fromiter(map(hash_string, text.folded_forms), np.uint64).astype(np.int64)[text.form]
