"""A linear-chain CRF over outside, begin and inside, for sentences laid end to end.

Each word is a matrix of log-potentials from the tag before to its own. Their running products
take a logarithmic number of steps and need no padding. In fp64, a long batch costs no precision.
Apple's GPUs have no fp64, so this runs on the CPU.
"""

import numpy as np
import torch
from torch import Tensor

OUTSIDE, BEGIN, INSIDE = range(3)
# Finite, so that gradients are too.
_FORBIDDEN = -1e4


def potentials(emissions: Tensor, transitions: Tensor, starts_sentence: np.ndarray) -> Tensor:
    """(word, tag before, tag). A sentence starts as if after a word outside."""
    transitions = transitions.cpu().double().clone()
    transitions[OUTSIDE, INSIDE] = _FORBIDDEN
    starts = torch.as_tensor(starts_sentence)[:, None, None]
    moves = torch.where(starts, transitions[OUTSIDE], transitions)
    return moves + emissions.cpu().double()[:, None]


def negative_log_likelihood(steps: Tensor, tags: np.ndarray) -> Tensor:
    before, own = torch.as_tensor(np.stack([np.append(OUTSIDE, tags[:-1]), tags]))
    path = steps[torch.arange(len(tags)), before, own].sum()
    while len(steps) > 1:
        paired = len(steps) // 2 * 2
        steps = torch.cat([_product(steps[:paired:2], steps[1:paired:2]), steps[paired:]])
    return steps[0, OUTSIDE].logsumexp(0) - path


def span_probabilities(steps: Tensor, first: np.ndarray, length: np.ndarray) -> Tensor:
    """For each span, the share of all taggings that hold exactly it as a phrase."""
    up_to = _running_products(steps)[:, OUTSIDE]
    # (word, tag before): all ways on from this word, and those in which it continues no phrase.
    onward = _running_products(steps.flip(0).mT).flip(0).logsumexp(1)
    after = torch.cat([onward[1:], steps.new_zeros(1, 3)])
    closing = (steps + after[:, None])[..., [OUTSIDE, BEGIN]].logsumexp(2)
    closing = torch.cat([closing, steps.new_zeros(1, 3)])

    start, size = torch.as_tensor(first), torch.as_tensor(length)
    score = up_to[start, BEGIN] + closing[start + size, torch.where(size > 1, INSIDE, BEGIN)]
    for step in range(1, int(length.max(initial=1))):
        longer = size > step
        score[longer] += steps[start[longer] + step, INSIDE if step > 1 else BEGIN, INSIDE]
    return (score - up_to[-1].logsumexp(0)).exp().clamp(max=1)


def _product(left: Tensor, right: Tensor) -> Tensor:
    return (left[..., None] + right[:, None]).logsumexp(2)


def _running_products(steps: Tensor) -> Tensor:
    reach = 1
    while reach < len(steps):
        steps = torch.cat([steps[:reach], _product(steps[:-reach], steps[reach:])])
        reach *= 2
    return steps
