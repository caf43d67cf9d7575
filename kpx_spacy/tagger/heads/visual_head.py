"""BLING-KPE (Xiong et al. 2019): n-grams are ranked by their words, their look and their place."""

from typing import Any

from torch import Tensor, nn

from kpx_spacy.tagger.clues import LAYOUT, N_LAYOUT_FEATURES
from kpx_spacy.tagger.heads.span_head import SpanHead
from kpx_spacy.tagger.rows import Rows

# A few flags have to be heard beside thousands of the encoder's values.
_LOUDNESS = 10


class VisualHead(SpanHead):
    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, ranking="softmax", **more)
        self.project_layout = nn.Linear(N_LAYOUT_FEATURES, width, bias=False)
        # So a look that training never saw changes nothing.
        nn.init.zeros_(self.project_layout.weight)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        layout = words.new_tensor(rows.text.column(LAYOUT)[rows.word])
        return super().in_context(words + _LOUDNESS * self.project_layout(layout), rows, dropout)
