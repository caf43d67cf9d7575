"""A linear layer in 8-bit integers: twice as quick on a CPU, and exact enough to rank by.

Each row of the input has its own scale, so no result depends on what else is in a batch.
"""

import torch
from torch import Tensor

from kpx_spacy.mlm.families import Linear

# Without VNNI, a CPU adds two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64
_LARGEST_INPUT = 255
# The input level that stands for 0. What an activation gives is hardly ever negative.
_MIDDLE, _LOW = 128, 24
_TINY = 1e-12


class Int8Product:
    """It is fitted to the first rows that it gets, which must be typical and always the same.

    An activation's output needs no fitting. It is overwritten.
    """

    def __init__(self, layer: Linear, *, follows_activation: bool) -> None:
        self._unfitted: Tensor | None = layer.weight
        self._bias, self._zero = layer.bias, _LOW if follows_activation else _MIDDLE

    def _fit(self, weight: Tensor, rows: Tensor) -> None:
        if self._zero == _MIDDLE:
            # A few dimensions of an encoder's states are tens of times as large as the rest, and
            # would leave those no levels. So the bias takes over their mean, and the weights half
            # of their spread (SmoothQuant: Xiao et al., 2023).
            mean, spread = rows.mean(dim=0), rows.std(dim=0)
            factor = (_floored(spread) / _floored(weight.square().mean(dim=0).sqrt())).sqrt()
            self._offset, self._factor = -mean / factor, 1 / factor
            weight, self._bias = weight * factor, self._bias + weight @ mean
        self._steps = weight.abs().amax(dim=1).clamp_min(_TINY) / _LARGEST_WEIGHT
        levels = (weight / self._steps[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._no_offsets = torch.zeros(len(weight), dtype=torch.int64)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._unfitted is not None:
            self._fit(self._unfitted, rows)
            self._unfitted = None
        if self._zero == _MIDDLE:
            rows = (rows * self._factor).add_(self._offset)
        above = rows.amax(dim=1, keepdim=True) / (_LARGEST_INPUT - self._zero)
        step = torch.maximum(above, rows.amin(dim=1, keepdim=True) / -self._zero).clamp_min_(_TINY)
        rows.mul_(1 / step).round_()
        if self._zero != _MIDDLE:
            rows.add_(self._zero - _MIDDLE)
        # Unsigned bytes multiply faster, but signed ones are three times as quick to make.
        levels = rows.to(torch.int8).view(torch.uint8).bitwise_xor_(_MIDDLE)
        inputs, weights = (levels, 1.0, self._zero), (self._packed, self._steps, self._no_offsets)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product)


def _floored(sizes: Tensor) -> Tensor:
    """A dimension that happens to be still in the sample must not be blown up."""
    return sizes.clamp_min(sizes.median() / 4 + _TINY)
