"""UCPhrase's classifier (Gu et al. 2021), which sees how a span's words attend to each other."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.head import UNKNOWN, Head, Lesson, binary_loss
from kpx_spacy.tagger.rows import Rows

_SPANS_AT_ONCE = 2048


class AttentionHead(Head):
    """Two convolutions over a span's square of the attention maps. It never sees the words."""

    def __init__(self, n_inputs: int, n_labels: int, *, channels: int, max_words: int) -> None:
        super().__init__(n_inputs, n_labels)
        self.max_words = max_words
        # A frame of zeros lets the convolutions see the square's edges.
        self.judge = nn.Sequential(
            nn.Conv2d(n_inputs // (2 * max_words - 1), channels, 2, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(channels * max_words**2, 1),
        )

    def encode(self, features: Tensor, rows: Rows, lesson: Lesson | None) -> Tensor:
        return F.dropout(features, lesson.dropout) if lesson else features

    def squares(self, words: Tensor, first: np.ndarray, length: np.ndarray) -> Tensor:
        """(span, layer and head, from, to), with zeros beyond the span's length."""
        band = words.view(len(words), -1, 2 * self.max_words - 1)
        source, target = np.ogrid[: self.max_words, : self.max_words]
        word = np.minimum(first[:, None, None] + source, len(words) - 1)
        is_inside = np.maximum(source, target) < length[:, None, None]
        offset = target - source + self.max_words - 1
        squares = band[torch.as_tensor(word), :, torch.as_tensor(offset)]
        return (squares * words.new_tensor(is_inside)[..., None]).permute(0, 3, 1, 2)

    def _logits(self, words: Tensor, rows: Rows, spans: np.ndarray) -> Tensor:
        parts = np.array_split(spans, len(spans) // _SPANS_AT_ONCE + 1)
        squares = (self.squares(words, rows.first[part], rows.length[part]) for part in parts)
        return torch.cat([self.judge(part)[:, 0] for part in squares])

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        return self._logits(words, rows, np.arange(len(rows.first))).sigmoid()

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        known = np.flatnonzero(lesson.targets != UNKNOWN)
        return binary_loss(self._logits(words, rows, known), lesson.targets[known])
