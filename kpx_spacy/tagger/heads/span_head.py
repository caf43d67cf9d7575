"""Span classification, which can also rank the distinct n-grams of a document."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.context import StateHead, take
from kpx_spacy.tagger.heads.head import UNKNOWN, Lesson, binary_loss
from kpx_spacy.tagger.rows import Rows, phrase_numbers

# Few spans are phrases; a head that starts there wastes no steps on learning that.
_INITIAL_LOGIT = -4.0


class SpanHead(StateHead):
    """Judges a span by its first word, its last word, the mean of its words and its length."""

    def __init__(
        self, n_inputs: int, n_labels: int, *, width: int, max_words: int, ranking: str, **more: Any
    ) -> None:
        super().__init__(n_inputs, n_labels, width=width, **more)
        self.ranking = ranking
        self.parts = nn.Linear(width, 3 * width, bias=False)
        self.lengths = nn.Parameter(torch.zeros(max_words, width))
        self.output = nn.Linear(width, 1)
        nn.init.constant_(self.output.bias, _INITIAL_LOGIT)

    def logits(self, words: Tensor, rows: Rows) -> Tensor:
        n_words, longest = len(words), int(rows.length.max(initial=1))
        first, last, inner = F.pad(self.parts(words), (0, 0, 0, longest)).chunk(3, dim=1)
        total, by_length = torch.zeros_like(words), []
        for step in range(longest):
            total = total + inner[step : step + n_words]
            span = first[:n_words] + last[step : step + n_words] + total / (step + 1)
            by_length.append(self.output(F.relu(span + self.lengths[step]))[:, 0])
        return take(torch.cat(by_length), (rows.length - 1) * n_words + rows.first)

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        return self.logits(words, rows).sigmoid()

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        logits = self.logits(words, rows)
        loss = binary_loss(logits, lesson.targets)
        if self.ranking == "none":
            return loss
        document = rows.text.document[rows.spans.start]
        phrase = phrase_numbers(rows.spans)
        for number in np.unique(document[lesson.targets >= 0]):
            own = np.flatnonzero((document == number) & (lesson.targets != UNKNOWN))
            scores, is_key = _by_phrase(take(logits, own), phrase[own], lesson.targets[own] >= 0)
            loss = loss + RANKING_LOSSES[self.ranking](scores, is_key)
        return loss


def _by_phrase(logits: Tensor, phrase: np.ndarray, is_key: np.ndarray) -> tuple[Tensor, Tensor]:
    """Each distinct phrase's best score, and whether it is a key phrase."""
    distinct, phrase = np.unique(phrase, return_inverse=True)
    index = torch.as_tensor(phrase, device=logits.device)
    best = logits.new_zeros(len(distinct)).scatter_reduce(
        0, index, logits, "amax", include_self=False
    )
    return best, torch.as_tensor(np.bincount(phrase, is_key) > 0, device=logits.device)


def _margin_loss(scores: Tensor, is_key: Tensor) -> Tensor:
    """JointKPE's: each key phrase should lead each other phrase by 1."""
    shortfall = F.relu(1 - scores[is_key][:, None] + scores[~is_key])
    return shortfall.sum() / max(shortfall.shape[1], 1)


def _softmax_loss(scores: Tensor, is_key: Tensor) -> Tensor:
    """BLING-KPE's: the key phrases share one distribution over the document's n-grams."""
    return -scores.log_softmax(0)[is_key].sum()


RANKING_LOSSES = {"margin": _margin_loss, "softmax": _softmax_loss}
