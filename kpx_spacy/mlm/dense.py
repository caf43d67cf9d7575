"""A linear layer for inference, on the fastest kernel that the device has."""

import platform
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.mlm.devices import onednn_has_bf16
from kpx_spacy.mlm.families import Linear
from kpx_spacy.mlm.int8 import Int8Product

# oneDNN lays weights out for a batch of about this many rows; other sizes work too.
_TYPICAL_ROWS = 1024
_Fusion = tuple[str, list[float], str]
_GELU: _Fusion = ("gelu", [], "none")
_NO_FUSION: _Fusion = ("none", [], "")


class Dense:
    """A matrix product with a bias, then an activation. Its input and output have `dtype`.

    For int8 they are in fp32, and the first rows must be typical: see `Int8Product`.
    """

    def __init__(
        self,
        layer: Linear,
        dtype: torch.dtype,
        activation: str | None = None,
        *,
        follows_activation: bool = False,
    ) -> None:
        self._product: Callable[[Tensor], Tensor]
        self._dtype, is_fused = dtype, False
        if dtype == torch.int8:
            self._dtype = torch.float32
            self._product = Int8Product(layer, follows_activation=follows_activation)
        elif _prefers_onednn(layer.weight.device, dtype):
            is_fused = activation == "gelu"
            self._product = _packed_product(layer, dtype, _GELU if is_fused else _NO_FUSION)
        else:
            self._product = _plain_product(layer, dtype)
        self._activation: Callable[[Tensor], Tensor] | None = None
        if activation == "gelu":
            self._activation = None if is_fused else torch.ops.aten.gelu_
        elif activation:
            from transformers.activations import ACT2FN  # This takes seconds.

            self._activation = ACT2FN[activation]

    def __call__(self, rows: Tensor) -> Tensor:
        rows = self._product(rows.to(self._dtype))
        return (self._activation(rows) if self._activation else rows).to(self._dtype)


def joined(layers: Sequence[Linear]) -> Linear:
    """Layers that share an input, as one."""
    weights, biases = zip(*((layer.weight, layer.bias) for layer in layers), strict=True)
    return Linear(torch.cat(weights), torch.cat(biases))


def _packed_product(
    layer: Linear, dtype: torch.dtype, fusion: _Fusion
) -> Callable[[Tensor], Tensor]:
    weight, bias = (values.detach().to(dtype) for values in (layer.weight, layer.bias))
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, bias, *fusion)


def _plain_product(layer: Linear, dtype: torch.dtype) -> Callable[[Tensor], Tensor]:
    # PyTorch's other 16-bit kernels for CPUs are far slower than fp32 on the rounded values.
    wide = torch.float32 if layer.weight.is_cpu else dtype
    weight, bias = (values.detach().to(dtype).to(wide) for values in (layer.weight, layer.bias))
    return lambda rows: F.linear(rows.to(wide), weight, bias)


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
