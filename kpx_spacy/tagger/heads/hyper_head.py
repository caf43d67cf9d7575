"""A hypernetwork: a document's title sets the weights of a layer that its words pass through."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from kpx_spacy.tagger.heads.bio_head import BioHead
from kpx_spacy.tagger.heads.context import sentence_means, take
from kpx_spacy.tagger.rows import Rows


class HyperHead(BioHead):
    """The title is the first sentence. It gives the bias, and the diagonal of U diag(d) V."""

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.hyper = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.Tanh())
        self.inward = nn.Linear(width, width, bias=False)
        self.outward = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.outward.weight)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        is_title = rows.starts_section[rows.starts_sentence]
        titles = take(sentence_means(words, rows), np.flatnonzero(is_title))
        section = np.cumsum(rows.starts_section) - 1
        diagonal, bias = take(self.hyper(titles), section).chunk(2, dim=1)
        inferred = self.outward(diagonal * self.inward(words) + bias)
        return super().in_context(words + inferred, rows, dropout)
