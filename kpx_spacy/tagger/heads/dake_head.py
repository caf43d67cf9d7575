"""DAKE (Santosh et al. 2020): words attend to their document's other sentences, through a gate."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.bio_head import BioHead
from kpx_spacy.tagger.heads.context import bounds_of, drop, sentence_means
from kpx_spacy.tagger.rows import Rows


class DakeHead(BioHead):
    """Its BiLSTM reads one sentence at a time."""

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.keys_and_values = nn.Linear(width, 2 * width)
        self.gate = nn.Linear(2 * width, width)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        by_sentence = replace(rows, bounds=bounds_of(rows.starts_sentence))
        local = super().in_context(words, by_sentence, dropout)
        support = self._support(local, rows)
        gate = self.gate(torch.cat([local, support], dim=1)).sigmoid()
        return local + drop(gate * support, dropout)

    def _support(self, words: Tensor, rows: Rows) -> Tensor:
        sentences = self.keys_and_values(sentence_means(words, rows))
        sentence, parts = np.cumsum(rows.starts_sentence) - 1, []
        for start, end in pairwise(bounds_of(rows.starts_section).tolist()):
            first, last = sentence[start], sentence[end - 1]
            # An empty sentence at the end lets a word attend to nothing.
            keys, values = F.pad(sentences[first : last + 1], (0, 0, 0, 1)).chunk(2, dim=1)
            is_other = sentence[start:end, None] != np.arange(first, last + 2)
            mask = torch.as_tensor(is_other, device=words.device)
            parts.append(F.scaled_dot_product_attention(words[start:end], keys, values, mask))
        return torch.cat(parts).tanh()
