"""The tuned forward pass for BERT-like encoders.

It computes what transformers does, but with no padding between rows, the first layer's
projections once for all masked copies of a sentence, and everything after the last attention only
at the positions that are read. Matrix products run in the chosen precision; residuals, norms and
the output head stay in fp32, which is what keeps scores stable.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from kpx_spacy.mlm.dense import Dense
from kpx_spacy.mlm.families import AdapterWeights, EncoderWeights, LayerWeights
from kpx_spacy.mlm.passes import Batch

# Kernels are compiled and cached by shape, so row counts are rounded up to a multiple of this.
_ROW_MULTIPLE = 16


class _Adapter:
    def __init__(self, weights: AdapterWeights, activation: str, dtype: torch.dtype) -> None:
        self._norm, self._residual_is_normed = weights.norm, weights.residual_is_normed
        self._down = Dense([weights.down], dtype, activation)
        self._up = Dense([weights.up], dtype)

    def __call__(self, hidden: Tensor) -> Tensor:
        normed = hidden if self._norm is None else self._norm(hidden)
        return (normed if self._residual_is_normed else hidden) + self._up(self._down(normed))


class _Layer:
    """An encoder layer on either side of its attention, where each position stands alone."""

    def __init__(self, weights: LayerWeights, encoder: EncoderWeights, dtype: torch.dtype) -> None:
        self._norms_first = encoder.final_norm is not None
        self._attention_norm, self._output_norm = weights.attention_norm, weights.output_norm
        self._query_key_value = Dense(weights.query_key_value, dtype)
        self._attention_out = Dense([weights.attention_out], dtype)
        self._up = Dense([weights.up], dtype, encoder.activation)
        self._down = Dense([weights.down], dtype)
        self._adapter = weights.adapter and _Adapter(weights.adapter, encoder.activation, dtype)

    def project(self, hidden: Tensor) -> Tensor:
        return self._query_key_value(self._attention_norm(hidden) if self._norms_first else hidden)

    def finish(self, hidden: Tensor, attended: Tensor) -> Tensor:
        """The layer's output. `hidden` is overwritten."""
        hidden += self._attention_out(attended)
        if self._norms_first:
            hidden += self._down(self._up(self._output_norm(hidden)))
        else:
            hidden = self._attention_norm(hidden)
            hidden += self._down(self._up(hidden))
        if self._adapter:
            hidden = self._adapter(hidden)
        return hidden if self._norms_first else self._output_norm(hidden)


class TunedForward:
    """From a batch to fp32 logits at its read positions."""

    def __init__(self, weights: EncoderWeights, dtype: torch.dtype) -> None:
        self._device = weights.decoder.weight.device
        self._embeddings, self._first_position = weights.embeddings, weights.first_position
        self._n_heads = weights.n_heads
        self._layers = [_Layer(layer, weights, dtype) for layer in weights.layers]
        self._final_norm, self._head_norm = weights.final_norm, weights.head_norm
        self._head_dense = Dense([weights.head_dense], torch.float32, weights.head_activation)
        self._decoder = Dense([weights.decoder], torch.float32)

    def __call__(self, batch: Batch) -> Tensor:
        placed = np.concatenate(
            [(block + (np.arange(block.shape[1]) << 32)).ravel() for block in batch.blocks]
        )
        distinct, copies = map(self._padded, np.unique(placed, return_inverse=True))
        reads = self._padded(batch.positions)
        hidden = self._embeddings(
            input_ids=(distinct & 0xFFFFFFFF)[:, None],
            position_ids=(distinct >> 32)[:, None] + self._first_position,
        )[:, 0]
        for layer in self._layers:
            projected = layer.project(hidden)
            if layer is self._layers[0]:
                hidden, projected = (part.index_select(0, copies) for part in (hidden, projected))
            attended = self._attend(projected, batch.blocks)
            if layer is self._layers[-1]:
                hidden, attended = (part.index_select(0, reads) for part in (hidden, attended))
            hidden = layer.finish(hidden, attended)
        if self._final_norm is not None:
            hidden = self._final_norm(hidden)
        return self._decoder(self._head_norm(self._head_dense(hidden)))[: len(batch.positions)]

    def _attend(self, projected: Tensor, blocks: list[np.ndarray]) -> Tensor:
        width = projected.shape[1] // 3
        attended, start = [], 0
        for block in blocks:
            rows = projected[start : start + block.size].view(*block.shape, 3, self._n_heads, -1)
            heads = F.scaled_dot_product_attention(*rows.permute(2, 0, 3, 1, 4))
            attended.append(heads.transpose(1, 2).reshape(-1, width))
            start += block.size
        return torch.cat([*attended, projected.new_zeros(len(projected) - start, width)])

    def _padded(self, values: np.ndarray) -> Tensor:
        padded = np.pad(values, (0, -len(values) % _ROW_MULTIPLE))
        return torch.from_numpy(padded).to(self._device)
