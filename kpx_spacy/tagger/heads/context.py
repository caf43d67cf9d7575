"""From an encoder's states to the narrower word vectors that a head decides on."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.head import Head, Lesson
from kpx_spacy.tagger.rows import Rows

_WORDS_TO_STANDARDISE_BY = 20_000


class StateHead(Head):
    """A head on hidden states: it projects them, and may add what a BiLSTM makes of them.

    In training, each projected word is pushed the way that raises the loss most, by the share
    `adversarial` of its length. That keeps a head from memorising a small training set.
    """

    def __init__(
        self,
        n_inputs: int,
        n_labels: int,
        *,
        width: int,
        lstm: bool = True,
        adversarial: float = 0.0,
    ) -> None:
        super().__init__(width, n_labels)
        self.adversarial = adversarial
        self.standardise = Standardiser(n_inputs)
        self.project = nn.Linear(n_inputs, width)
        self.sentence_start = nn.Parameter(torch.zeros(width))
        self.lstm = BiLstm(width) if lstm else None

    def encode(self, features: Tensor, rows: Rows, lesson: Lesson | None) -> Tensor:
        dropout = lesson.dropout if lesson else 0.0
        words = self.project(drop(self.standardise(features, learns=bool(lesson)), dropout))
        if lesson and self.adversarial:
            trial = words.detach().requires_grad_()
            loss = self.loss(self.in_context(trial, rows, dropout), rows, lesson)
            uphill = F.normalize(torch.autograd.grad(loss, trial)[0], dim=1)
            words = words + self.adversarial * words.detach().norm(dim=1, keepdim=True) * uphill
        return self.in_context(words, rows, dropout)

    def in_context(self, words: Tensor, rows: Rows, dropout: float) -> Tensor:
        """What follows the projection. Heads that read further inputs add them here."""
        starts = words.new_tensor(rows.starts_sentence)[:, None]
        words = F.gelu(words + starts * self.sentence_start)
        if self.lstm is not None:
            words = words + self.lstm(drop(words, dropout), rows.bounds)
        return drop(words, dropout)


def drop(values: Tensor, rate: float) -> Tensor:
    """Dropout. On a CPU, torch's own spends more on random numbers than a head on products."""
    if not rate:
        return values
    n_dropped = min(round(rate * 256), 255)
    random = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
    random = random.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
    return values * (random >= n_dropped).view(values.shape) * (256 / (256 - n_dropped))


class Standardiser(nn.Module):
    """Centres and scales each dimension by the first words seen in training.

    A few of an encoder's dimensions are far larger than the rest, and would drown them.
    """

    sums: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # The count, sum and sum of squares, as if one word of unit variance had been seen.
        self.register_buffer("sums", torch.tensor([[1.0], [0.0], [1.0]]).repeat(1, width))

    def forward(self, values: Tensor, *, learns: bool) -> Tensor:
        if learns and self.sums[0, 0] < _WORDS_TO_STANDARDISE_BY:
            self.sums += torch.stack([values.detach().pow(power).sum(0) for power in range(3)])
        mean, square = self.sums[1:] / self.sums[0]
        scale = (square - mean**2).clamp(min=1e-6).rsqrt()
        return torch.addcmul(-mean * scale, values, scale)


class BiLstm(nn.Module):
    """Reads rows that lie end to end. Packed sequences would miss the CPU's fast kernel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(width, width // 2)
        self.leftward = nn.LSTM(width, width - width // 2)

    def forward(self, words: Tensor, bounds: np.ndarray) -> Tensor:
        rightward = along_rows(lambda rows: self.rightward(rows)[0], words, bounds, 1)
        leftward = along_rows(lambda rows: self.leftward(rows)[0], words, bounds, -1)
        return torch.cat([rightward, leftward], dim=1)


def along_rows(
    read: Callable[[Tensor], Tensor], words: Tensor, bounds: np.ndarray, step: int
) -> Tensor:
    """Applies `read` to (time, row, width). It must not look ahead, where the padding is."""
    origin, sizes = bounds[:-1] if step > 0 else bounds[1:] - 1, np.diff(bounds)
    # Rows of like length go together, which bounds the padding.
    size_class = np.ceil(np.log2(np.maximum(sizes, 16)) / 1.5)
    places, outputs = [], []
    for rows in (size_class == value for value in np.unique(size_class)):
        time = np.arange(sizes[rows].max())[:, None]
        is_word = time < sizes[rows]
        place = np.where(is_word, origin[rows] + step * time, 0)
        output = read(take(words, place.ravel()).view(*place.shape, -1))
        outputs.append(take(output.flatten(0, 1), np.flatnonzero(is_word)))
        places.append(place[is_word])
    return take(torch.cat(outputs), np.argsort(np.concatenate(places)))


def sentence_means(words: Tensor, rows: Rows) -> Tensor:
    starts = torch.as_tensor(np.flatnonzero(rows.starts_sentence), device=words.device)
    each = torch.arange(len(words), device=words.device)
    return F.embedding_bag(each, words, starts, mode="mean")


def bounds_of(starts: np.ndarray) -> np.ndarray:
    """Where the stretches start that a flag marks, and where the last one ends."""
    return np.append(np.flatnonzero(starts), len(starts))


def take(values: Tensor, indices: np.ndarray) -> Tensor:
    """`values[indices]`, with a much faster gradient."""
    return values.index_select(0, torch.as_tensor(indices, device=values.device))
