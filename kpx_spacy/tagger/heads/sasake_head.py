"""SaSAKE (Santosh et al. 2020): words attend to their neighbours in the dependency graph."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.clues import PARSE
from kpx_spacy.tagger.heads.bio_head import BioHead
from kpx_spacy.tagger.heads.context import drop, take
from kpx_spacy.tagger.rows import Rows

_N_LAYERS = 2
_N_RELATIONS = 251  # They are hashed, so any parser's will do.
_LARGEST_LOGIT = 10


class SasakeHead(BioHead):
    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.graph = nn.ModuleList(_GraphAttention(width) for _ in range(_N_LAYERS))

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        words, arcs = super().in_context(words, rows, dropout), edges(rows)
        for layer in self.graph:
            words = words + drop(layer(words, *arcs), dropout)
        return words


def edges(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The source, target and kind of each arc, both ways. One that leaves its row is a loop."""
    step, relation = rows.text.column(PARSE)[rows.word].T
    word = np.arange(len(step))
    row = np.searchsorted(rows.bounds, [word, word + step], side="right")
    head, kind = np.where(row[0] == row[1], word + step, word), relation % _N_RELATIONS
    return np.r_[head, word], np.r_[word, head], np.r_[kind, kind + _N_RELATIONS]


class _GraphAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.parts = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.kinds = nn.Parameter(torch.zeros(2 * _N_RELATIONS, width))

    def forward(
        self, words: Tensor, source: np.ndarray, target: np.ndarray, kind: np.ndarray
    ) -> Tensor:
        queries, values = self.parts(words).chunk(2, dim=1)
        messages = take(values, source) + take(self.kinds, kind)
        logits = (take(queries, target) * messages).sum(1, keepdim=True) / words.shape[1] ** 0.5
        weights = (_LARGEST_LOGIT * (logits / _LARGEST_LOGIT).tanh()).exp()
        weighted = torch.cat([weights * messages, weights], dim=1)
        receivers = torch.as_tensor(target, device=words.device)
        sums = weighted.new_zeros(len(words), weighted.shape[1]).index_add(0, receivers, weighted)
        return F.gelu(sums[:, :-1] / sums[:, -1:])
