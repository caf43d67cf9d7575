"""From hidden states to log-probabilities, in few bits and little memory."""

from collections.abc import Iterable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.measures.phraseness import LN2
from kpx_spacy.mlm.dense import Dense
from kpx_spacy.mlm.families import Linear

# The logits of a whole vocabulary would leave the cache, and be mapped afresh for every batch.
_PIECES_AT_ONCE = 8192
# One more input carries the shift; the rest keep the width a multiple that kernels like.
_EXTRA_INPUTS = 32


class Decoder:
    """The last matrix of a masked-word head.

    A logit of 20 has steps of 0.125 in bf16, which would reorder a ranking. So each row's logits
    are shifted by its target's before they are rounded. That changes no probability, and leaves
    small numbers where precision matters.
    """

    def __init__(self, layer: Linear, dtype: torch.dtype) -> None:
        self._layer = layer
        # No part is a single piece, which as the target would have no rival.
        cuts = list(range(_PIECES_AT_ONCE, len(layer.bias) - 1, _PIECES_AT_ONCE))
        parts: Iterable[tuple[Tensor, Tensor]]
        parts = zip(layer.weight.tensor_split(cuts), layer.bias.tensor_split(cuts), strict=True)
        # What int8 gives is in fp32.
        self._shifts = dtype != torch.int8
        if self._shifts:
            parts = ((F.pad(weight, (0, _EXTRA_INPUTS), value=1), bias) for weight, bias in parts)
        self._parts = [Dense(Linear(*part), dtype) for part in parts]

    def __call__(self, hidden: Tensor, targets: Tensor) -> Iterator[Tensor]:
        """The logits of one part of the vocabulary after another."""
        rows = hidden
        if self._shifts:
            shift = (hidden * self._layer.weight[targets]).sum(dim=1) + self._layer.bias[targets]
            rows = torch.cat([hidden, F.pad(-shift[:, None], (0, _EXTRA_INPUTS - 1))], dim=1)
        return (part(rows) for part in self._parts)


def target_log_probs(parts: Iterable[Tensor], targets: Tensor) -> Tensor:
    """Base 2, from logits that may come in parts, and are overwritten.

    Unlike `log_softmax`, this keeps its relative precision when p is close to 1.
    """
    wanted, chosen, rivals = targets[:, None], [], []
    for part in parts:
        logits = part.float()
        place = wanted.clamp(0, logits.shape[1] - 1)
        found, is_target = logits.gather(1, place), place == wanted
        chosen.append(found * is_target)
        logits.scatter_(1, place, found.masked_fill(is_target, -torch.inf))
        peak = logits.amax(dim=1, keepdim=True)
        # On a CPU `exp2` takes half the time of `exp`.
        total = logits.sub_(peak).mul_(1 / LN2).exp2_().sum(dim=1, keepdim=True)
        rivals.append(total.log_() + peak)
        wanted = wanted - logits.shape[1]
    odds_against = torch.cat(rivals, dim=1).logsumexp(dim=1) - torch.cat(chosen, dim=1).sum(dim=1)
    return F.softplus(odds_against) / -LN2
