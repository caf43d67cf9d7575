"""A linear layer for inference, on the fastest kernel that the device has."""

import platform
from collections.abc import Callable, Sequence
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.mlm.devices import onednn_has_bf16
from kpx_spacy.mlm.families import Linear

# oneDNN lays weights out for a batch of about this many rows; other sizes work too.
_TYPICAL_ROWS = 1024
_GELU: tuple[str, list[float], str] = ("gelu", [], "none")
_NO_FUSION: tuple[str, list[float], str] = ("none", [], "")


class Dense:
    """A matrix product with a bias, then an activation. Its input and output have `dtype`."""

    def __init__(
        self, weight: Tensor, bias: Tensor, dtype: torch.dtype, activation: str | None = None
    ) -> None:
        self._dtype = dtype
        self._is_packed = _prefers_onednn(weight.device, dtype)
        # PyTorch's other 16-bit kernels for CPUs are far slower than fp32 on the rounded values.
        is_widened = weight.device.type == "cpu" and not self._is_packed
        self._weight, self._bias = (
            values.detach().to(dtype).to(torch.float32 if is_widened else dtype)
            for values in (weight, bias)
        )
        if self._is_packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _TYPICAL_ROWS)
        is_fused = self._is_packed and activation == "gelu"
        self._fused = _GELU if is_fused else _NO_FUSION
        self._activation: Callable[[Tensor], Tensor] | None = None
        if activation == "gelu":
            self._activation = None if is_fused else torch.ops.aten.gelu_
        elif activation:
            from transformers.activations import ACT2FN  # This takes seconds.

            self._activation = ACT2FN[activation]

    @classmethod
    def of(
        cls, layers: Sequence[Linear], dtype: torch.dtype, activation: str | None = None
    ) -> Self:
        """Layers that share an input, joined into one product."""
        weights, biases = zip(*((layer.weight, layer.bias) for layer in layers), strict=True)
        weight = torch.cat(weights) if len(layers) > 1 else weights[0]
        return cls(weight, torch.cat(biases), dtype, activation)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self._dtype).to(self._bias.dtype)
        if self._is_packed:
            rows = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, *self._fused)
        else:
            rows = F.linear(rows, self._weight, self._bias)
        return (self._activation(rows) if self._activation else rows).to(self._dtype)


def _prefers_onednn(device: torch.device, dtype: torch.dtype) -> bool:
    """With AVX-512 oneDNN is the faster even in fp32, and with AVX2 alone MKL is.

    Its test for bf16 tells the two apart, and heeds `ONEDNN_MAX_CPU_ISA`.
    """
    return (
        device.type == "cpu"
        and dtype != torch.float16
        and platform.machine().lower() in {"x86_64", "amd64"}
        and onednn_has_bf16()
    )
