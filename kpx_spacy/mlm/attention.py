"""Self-attention over rows of different lengths, laid end to end with no padding."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from kpx_spacy.arrays import running_total
from kpx_spacy.mlm.devices import has_flash_attention, to_device

_POSITIONS_IN_CACHE = 256


class Attention:
    """For one batch. Its input holds each position's queries, keys and values side by side.

    Positions after the last block only round the batch up, and come out as zeros.
    """

    def __init__(self, blocks: list[np.ndarray], n_heads: int) -> None:
        self._blocks, self._n_heads = blocks, n_heads
        self._n_positions = sum(block.size for block in blocks)
        self._row_bounds: Tensor | None = None

    def __call__(self, projected: Tensor) -> Tensor:
        width = projected.shape[1] // 3
        attended = projected.new_empty(len(projected), self._n_heads, width // self._n_heads)
        attended[self._n_positions :] = 0
        if has_flash_attention(projected.device, projected.dtype, attended.shape[2]):
            attended[: self._n_positions] = self._all_rows_at_once(projected)
            return attended.flatten(1)
        for heads, output in zip(self._heads(projected), self._by_block(attended), strict=True):
            for rows, own in _in_cache(heads, output) if heads.is_cpu else [(heads, output)]:
                own[:] = F.scaled_dot_product_attention(*rows).transpose(1, 2)
        return attended.flatten(1)

    def maps(self, projected: Tensor) -> list[Tensor]:
        """For each block, the attention (row, head, from, to)."""
        return [
            (query.float() @ key.float().mT * key.shape[-1] ** -0.5).softmax(-1)
            for query, key, _ in self._heads(projected)
        ]

    def _heads(self, projected: Tensor) -> Iterator[Tensor]:
        """For each block, its queries, keys and values (3, row, head, position, width)."""
        for rows in self._by_block(projected):
            yield rows.unflatten(2, (3, self._n_heads, -1)).permute(2, 0, 3, 1, 4)

    def _by_block(self, values: Tensor) -> Iterator[Tensor]:
        """For each block, a view (row, position, ...) of its positions' values."""
        parts = values[: self._n_positions].split([block.size for block in self._blocks])
        for part, block in zip(parts, self._blocks, strict=True):
            yield part.unflatten(0, block.shape)

    def _all_rows_at_once(self, projected: Tensor) -> Tensor:
        from torch.nn.attention.varlen import varlen_attn

        n_rows, lengths = np.array([block.shape for block in self._blocks]).T
        if self._row_bounds is None:
            starts = running_total(np.repeat(lengths, n_rows)).astype(np.int32)
            self._row_bounds = to_device(starts, projected.device)
        heads = projected[: self._n_positions].view(self._n_positions, 3, self._n_heads, -1)
        query, key, value = heads.unbind(1)
        longest = int(lengths.max())
        bounds = self._row_bounds
        # Else PyTorch takes cuDNN on some cards, and FlashAttention on the others.
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return cast(Tensor, varlen_attn(query, key, value, bounds, bounds, longest, longest))


def _in_cache(heads: Tensor, output: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """A few rows at a time, and in fp32, in which a CPU is quicker at such small products."""
    n_rows = max(_POSITIONS_IN_CACHE // output.shape[1], 1)
    return zip(map(Tensor.float, heads.split(n_rows, dim=1)), output.split(n_rows), strict=True)
