"""Self-attention over rows of different lengths, laid end to end with no padding."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.arrays import running_total
from kpx_spacy.mlm.devices import has_flash_attention, to_device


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
        if has_flash_attention(projected.device, projected.dtype, width // self._n_heads):
            attended = [self._all_rows_at_once(projected).flatten(1)]
        else:
            attended = [
                F.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(-1, width)
                for heads in self._heads(projected)
            ]
        spare = projected.new_zeros(len(projected) - self._n_positions, width)
        return torch.cat([*attended, spare])

    def maps(self, projected: Tensor) -> list[Tensor]:
        """For each block, the attention (row, head, from, to)."""
        return [
            (query.float() @ key.float().mT * key.shape[-1] ** -0.5).softmax(-1)
            for query, key, _ in self._heads(projected)
        ]

    def _heads(self, projected: Tensor) -> Iterator[Tensor]:
        """For each block, its queries, keys and values (3, row, head, position, width)."""
        start = 0
        for block in self._blocks:
            rows = projected[start : start + block.size].view(*block.shape, 3, self._n_heads, -1)
            yield rows.permute(2, 0, 3, 1, 4)
            start += block.size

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
        return cast(Tensor, varlen_attn(query, key, value, bounds, bounds, longest, longest))
