"""Begin-inside-outside labelling, with or without a CRF."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.tagger.heads.context import StateHead
from kpx_spacy.tagger.heads.crf import (
    BEGIN,
    INSIDE,
    OUTSIDE,
    negative_log_likelihood,
    potentials,
    span_probabilities,
)
from kpx_spacy.tagger.heads.head import Lesson, longest_phrases
from kpx_spacy.tagger.rows import Rows


class BioHead(StateHead):
    """Tags words. A span's probability is that of its tags, so a threshold applies here too."""

    def __init__(
        self, n_inputs: int, n_labels: int, *, width: int, crf: bool = True, **more: Any
    ) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.emissions = nn.Linear(width, 3)
        self.transitions = nn.Parameter(torch.zeros(3, 3), requires_grad=crf)

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        steps = potentials(self.emissions(words), self.transitions, rows.starts_sentence)
        return span_probabilities(steps, rows.first, rows.length).to(words)

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        emissions, tags = self.emissions(words), bio_tags(rows, lesson)
        if not self.transitions.requires_grad:
            wanted = torch.as_tensor(tags, device=words.device)
            return F.cross_entropy(emissions, wanted, reduction="sum")
        steps = potentials(emissions, self.transitions, rows.starts_sentence)
        return negative_log_likelihood(steps, tags).to(words)


def bio_tags(rows: Rows, lesson: Lesson) -> np.ndarray:
    chosen = longest_phrases(rows, lesson)
    first = rows.first[chosen]
    tags = np.full(len(rows.word), OUTSIDE)
    tags[concatenated_ranges(first, first + rows.length[chosen])[0]] = INSIDE
    tags[first] = BEGIN
    return tags
