"""A pointer network: it points at one phrase after another."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.context import take
from kpx_spacy.tagger.heads.head import Lesson, longest_phrases
from kpx_spacy.tagger.heads.span_head import SpanHead
from kpx_spacy.tagger.rows import Rows

_IMPOSSIBLE = -1e4
_POINTER_WIDTH = 32


class PointerHead(SpanHead):
    """From the end of a row's last phrase it points at a later start, or stops; then at an end.

    The decoder's state is the place where it stands. So the share of all sequences that hold a
    span can be worked out exactly, and needs no beam.
    """

    def __init__(self, n_inputs: int, n_labels: int, *, width: int, **more: Any) -> None:
        super().__init__(n_inputs, n_labels, width=width, ranking="none", **more)
        self.query, self.key = nn.Linear(width, _POINTER_WIDTH), nn.Linear(width, _POINTER_WIDTH)
        nn.init.zeros_(self.key.weight)
        self.passing = nn.Linear(width, 1)
        nn.init.constant_(self.passing.bias, -2.0)

    def ends(self, words: Tensor, rows: Rows) -> tuple[Tensor, Tensor]:
        """For each word how well it starts a phrase, and each span's log-share of its start."""
        logits = self.logits(words, rows)
        table = words.new_full((len(words), len(self.lengths)), _IMPOSSIBLE)
        table[rows.first, rows.length - 1] = logits
        starting = table.logsumexp(1)
        return starting, logits - take(starting, rows.first)

    def starts(self, words: Tensor, starting: Tensor, rows: Rows) -> Iterator[Tensor]:
        """For each row, log-probabilities (words behind it, next start). The last column stops."""
        queries, keys = self.query(words), self.key(words) / _POINTER_WIDTH**0.5
        # Each word that the pointer passes over has a price, or it could not know which is next.
        price = F.softplus(self.passing(words)[:, 0])
        for start, end in pairwise(rows.bounds.tolist()):
            pairs = F.pad(queries[start:end] @ keys[start:end].T, (0, 1, 1, 0))
            logits = pairs + F.pad(starting[start:end], (0, 1))
            logits = logits - F.pad(price[start:end].cumsum(0), (1, 0))
            is_behind = torch.ones_like(logits, dtype=torch.bool).tril(-1)
            yield logits.masked_fill(is_behind, -torch.inf).log_softmax(1)

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        starting, ends = self.ends(words, rows)
        phrases = longest_phrases(rows, lesson)
        by_row = np.split(phrases, np.searchsorted(rows.first[phrases], rows.bounds[1:-1]))
        total = take(ends, phrases).sum()
        for starts, own, offset in zip(
            self.starts(words, starting, rows), by_row, rows.bounds, strict=False
        ):
            first = rows.first[own] - offset
            total = total + starts[np.r_[0, first + rows.length[own]], np.r_[first, -1]].sum()
        return -total

    def probabilities(self, words: Tensor, rows: Rows) -> Tensor:
        starting, ends = self.ends(words, rows)
        order = np.argsort(rows.first, kind="stable")
        by_row = np.split(order, np.searchsorted(rows.first[order], rows.bounds[1:-1]))
        visits = []
        for starts, own, offset in zip(
            self.starts(words, starting, rows), by_row, rows.bounds, strict=False
        ):
            to_start, first = starts.exp()[:, :-1], rows.first[own] - offset
            to_end = torch.zeros_like(to_start.T)
            to_end[first, first + rows.length[own]] = take(ends, own).exp()
            # A start is reached from the row's opening, or through an earlier start.
            visits.append(
                torch.linalg.solve_triangular(
                    -to_end @ to_start, to_start[:1], upper=True, left=False, unitriangular=True
                )[0]
            )
        return (take(torch.cat(visits), rows.first) * ends.exp()).clamp(max=1)
