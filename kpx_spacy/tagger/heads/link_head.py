"""A head for expressions with gaps: each member points to the next one."""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from kpx_spacy.tagger.heads.context import StateHead, take
from kpx_spacy.tagger.heads.head import NO_PHRASE, UNKNOWN, Lesson, binary_loss
from kpx_spacy.tagger.rows import Rows

# Few words are members; a head that starts there wastes no steps on learning that.
_INITIAL_LOGIT = -2.0
# A word that is less likely to be a member is in no chain, which spares scoring its links.
LEAST_MEMBERSHIP = 0.01
_IMPOSSIBLE = -1e4


class LinkTargets(NamedTuple):
    """For each word. A lesson holds them stacked."""

    label: np.ndarray  # of its expression; or `NO_PHRASE` or `UNKNOWN`
    is_first: np.ndarray
    step: np.ndarray  # to the next member, or 0 from the last
    role: np.ndarray  # or `UNKNOWN`


class LinkScores(NamedTuple):
    """For each word."""

    membership: np.ndarray  # a probability
    opening: np.ndarray  # the log-probability that it is a first member, if it is a member
    label: np.ndarray
    role: np.ndarray
    steps: np.ndarray  # the log-probability of each step, if it is a member

    @classmethod
    def of(cls, output: np.ndarray) -> Self:
        membership, opening, label, role = output[:, :4].T
        return cls(membership, opening, label.astype(int), role.astype(int), output[:, 4:])

    @classmethod
    def empty(cls) -> Self:
        return cls.of(np.zeros((0, 5), dtype=np.float32))


class LinkHead(StateHead):
    """Says of each word whether it is a member, and where, within `reach`, the next one is."""

    def __init__(
        self, n_inputs: int, n_labels: int, *, width: int, reach: int, n_roles: int, **more: Any
    ) -> None:
        super().__init__(n_inputs, 1, width=width, **more)
        self.reach, self._sizes = reach, [1, 1, n_labels, n_roles]
        hidden, output = nn.Linear(width, width), nn.Linear(width, sum(self._sizes))
        output.bias.data[0] = _INITIAL_LOGIT
        self.judge = nn.Sequential(hidden, nn.GELU(), output)
        self.source, self.target = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.steps = nn.Parameter(torch.zeros(reach + 1, width))
        self.link = nn.Linear(width, 1, bias=False)

    def forward(self, features: Tensor, rows: Rows, lesson: Lesson | None = None) -> Tensor:
        """With a lesson its loss; else the columns of `LinkScores`."""
        words = self.encode(features, rows, lesson)
        if lesson:
            return self.loss(words, rows, lesson)
        member, first, labels, roles = self.judge(words).split(self._sizes, dim=1)
        is_likely = member[:, 0].sigmoid() >= LEAST_MEMBERSHIP
        likely = np.flatnonzero(is_likely.cpu().numpy())
        steps = words.new_full((len(words), self.reach + 1), _IMPOSSIBLE)
        steps[is_likely] = self._step_logits(words, member, rows, likely).log_softmax(1)
        choices = [logits.argmax(1, keepdim=True) for logits in (labels, roles)]
        return torch.cat([member.sigmoid(), F.logsigmoid(first), *choices, steps], dim=1)

    def loss(self, words: Tensor, rows: Rows, lesson: Lesson) -> Tensor:
        wanted = LinkTargets(*lesson.targets)
        member, first, labels, roles = self.judge(words).split(self._sizes, dim=1)
        members = np.flatnonzero(wanted.label >= 0)
        choices = (
            (self._step_logits(words, member, rows, members), wanted.step),
            (take(labels, members), wanted.label),
            (take(roles, members), wanted.role),
        )
        is_first = np.where(wanted.is_first[members], 0, NO_PHRASE)
        loss = binary_loss(member[:, 0], wanted.label)
        loss = loss + binary_loss(take(first[:, 0], members), is_first)
        for logits, values in choices:
            chosen = torch.as_tensor(values[members], device=words.device)
            loss = loss + F.cross_entropy(logits, chosen, ignore_index=UNKNOWN, reduction="sum")
        return loss

    def _step_logits(
        self, words: Tensor, member: Tensor, rows: Rows, sources: np.ndarray
    ) -> Tensor:
        targets = sources[:, None] + np.arange(self.reach + 1)
        sentence = np.append(np.cumsum(rows.starts_sentence), -1)
        is_outside = sentence.take(targets, mode="clip") != sentence[sources, None]
        flat, shape = np.minimum(targets, len(words) - 1).ravel(), (*targets.shape, words.shape[1])
        source = self.source(take(words, sources))[:, None]
        target = take(self.target(words), flat).view(shape)
        logits = self.link(F.relu(source + target + self.steps) + source * target)[..., 0]
        logits = logits + take(F.logsigmoid(member[:, 0]), flat).view(targets.shape)
        return logits.masked_fill(torch.as_tensor(is_outside, device=words.device), _IMPOSSIBLE)
