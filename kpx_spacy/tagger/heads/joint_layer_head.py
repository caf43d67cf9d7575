"""The joint-layer RNN (Zhang et al. 2016): one layer finds key words, and the next phrases."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads import crf
from kpx_spacy.tagger.heads.bio_head import bio_tags
from kpx_spacy.tagger.heads.context import BiLstm, StateHead, drop, take
from kpx_spacy.tagger.heads.head import Lesson, labeller
from kpx_spacy.tagger.rows import Rows

NOT, BEGIN, MIDDLE, SINGLE, END = range(5)


class JointLayerHead(StateHead):
    """A span is as likely as the least likely of its tags."""

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.neighbours = nn.Linear(2 * width, width, bias=False)
        self.upper = BiLstm(width)
        self.is_key, self.tag = nn.Linear(width, 2), nn.Linear(width, 5)
        self.labeller = labeller(2 * width, n_labels)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        """Both layers' vectors, side by side."""
        goes_on = words.new_tensor(~rows.starts_sentence)[:, None]
        window = torch.cat([words.roll(1, 0) * goes_on, (words * goes_on).roll(-1, 0)], dim=1)
        lower = super().in_context(words + self.neighbours(window), rows, dropout)
        return torch.cat([lower, lower + drop(self.upper(lower, rows.bounds), dropout)], dim=1)

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        tags = self.tag(words.chunk(2, dim=1)[1]).softmax(1).flatten()
        last = rows.length[:, None] - 1
        step = np.minimum(np.arange(rows.length.max(initial=1)), last)
        wanted = np.select([last == 0, step == 0, step == last], [SINGLE, BEGIN, END], MIDDLE)
        places = (rows.first[:, None] + step) * 5 + wanted
        return take(tags, places.ravel()).view(places.shape).amin(1)

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        bio = bio_tags(rows, lesson)
        is_last = np.append(bio[1:], crf.OUTSIDE) != crf.INSIDE
        cases = [bio == crf.OUTSIDE, (bio == crf.BEGIN) & is_last, bio == crf.BEGIN, is_last]
        tags = torch.as_tensor(np.select(cases, [NOT, SINGLE, BEGIN, END], MIDDLE))
        tags, (lower, upper) = tags.to(words.device), words.chunk(2, dim=1)
        of_words = F.cross_entropy(self.is_key(lower), (tags != NOT).long(), reduction="sum")
        return (of_words + F.cross_entropy(self.tag(upper), tags, reduction="sum")) / 2
