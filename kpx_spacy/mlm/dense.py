"""A linear layer for inference, on the fastest kernel that the device has."""

import platform
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers.activations import ACT2FN

# oneDNN lays weights out for a batch of about this many rows; other sizes work too.
_TYPICAL_ROWS = 1024


class Dense:
    """Linear layers that share an input, joined into one product, then an activation."""

    def __init__(
        self, layers: Sequence[nn.Linear], dtype: torch.dtype, activation: str | None = None
    ) -> None:
        self._dtype = dtype
        self._weight = torch.cat([layer.weight.detach() for layer in layers]).to(dtype)
        self._bias = torch.cat([layer.bias.detach() for layer in layers]).to(dtype)
        self._is_packed = _has_onednn_kernel(self._weight.device, dtype)
        if self._is_packed:
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, _TYPICAL_ROWS)
        # With AVX2's sixteen registers the fused GELU is slower than a separate one.
        is_fused = self._is_packed and activation == "gelu" and torch.cpu._is_avx512_supported()
        self._fused: tuple[str, list[float], str] = ("gelu", [], "none") if is_fused else _NO_FUSION
        self._activation: Callable[[Tensor], Tensor] | None = (
            None if is_fused or activation is None else ACT2FN[activation]
        )

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self._dtype)
        if self._is_packed:
            rows = torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, *self._fused)
        else:
            rows = F.linear(rows, self._weight, self._bias)
        return self._activation(rows) if self._activation else rows


_NO_FUSION: tuple[str, list[float], str] = ("none", [], "")


def _has_onednn_kernel(device: torch.device, dtype: torch.dtype) -> bool:
    is_x86 = platform.machine().lower() in {"x86_64", "amd64"}
    if device.type != "cpu" or not is_x86 or not torch.backends.mkldnn.is_available():
        return False
    return dtype == torch.float32 or (
        dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
