"""What all heads have in common."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.arrays import best_without_overlap
from kpx_spacy.tagger.rows import Rows
from kpx_spacy.text.words import Words

NO_PHRASE, UNKNOWN = -1, -2


@dataclass(frozen=True)
class Lesson:
    """For each candidate span the number of its label, `NO_PHRASE` or `UNKNOWN`."""

    targets: np.ndarray
    dropout: float = 0.0


class Head(nn.Module):
    """Gives each candidate span a probability and a label.

    A subclass implements `encode`, `loss` and `probabilities`. The label is a separate choice, so
    many labels cost no more than one.
    """

    studies = False

    def __init__(self, width: int, n_labels: int) -> None:
        super().__init__()
        self.labeller = labeller(width, n_labels)

    def study(self, text: Words) -> None:
        """Before training, a head that `studies` learns from text without labels."""
        raise NotImplementedError

    def encode(self, features: Tensor, rows: Rows, lesson: Lesson | None) -> Tensor:
        """A vector of `width` for each word."""
        raise NotImplementedError

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        raise NotImplementedError

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        raise NotImplementedError

    def forward(self, features: Tensor, rows: Rows, lesson: Lesson | None = None) -> Tensor:
        """With a lesson its loss; else for each span its probability and its label's number."""
        words = self.encode(features, rows, lesson)
        if lesson is None:
            probabilities = self.probabilities(words, rows).float()
            if self.labeller is None:
                return torch.stack([probabilities, torch.zeros_like(probabilities)])
            return torch.stack([probabilities, self.labeller(_ends(words, rows)).argmax(1)])
        loss = self.loss(words, rows, lesson)
        if self.labeller is not None:
            phrases = lesson.targets >= 0
            labels = torch.as_tensor(lesson.targets[phrases], device=words.device)
            logits = self.labeller(_ends(words, rows, phrases))
            loss = loss + F.cross_entropy(logits, labels, reduction="sum")
        return loss


def labeller(width: int, n_labels: int) -> nn.Linear | None:
    return nn.Linear(2 * width, n_labels) if n_labels > 1 else None


def longest_phrases(rows: Rows, lesson: Lesson) -> np.ndarray:
    """Their indices, in text order. Of phrases that overlap, a sequence can hold only one."""
    size = rows.length * (lesson.targets >= 0)
    chosen = best_without_overlap(rows.first, rows.length, size, 1)
    return chosen[np.argsort(rows.first[chosen])]


def binary_loss(logits: Tensor, targets: np.ndarray) -> Tensor:
    """The cross-entropy of being a phrase, summed over the spans whose target is known."""
    is_phrase, is_known = logits.new_tensor(np.stack([targets >= 0, targets != UNKNOWN]))
    return F.binary_cross_entropy_with_logits(logits, is_phrase, is_known, reduction="sum")


def _ends(words: Tensor, rows: Rows, chosen: np.ndarray | slice = slice(None)) -> Tensor:
    first = rows.first[chosen]
    return torch.cat([words[first], words[first + rows.length[chosen] - 1]], dim=1)
