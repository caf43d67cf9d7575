"""The fast forward pass for BERT-like encoders.

It computes what transformers does, but with no padding between rows, the first layer's
projections once for all masked copies of a sentence, and everything after the last attention only
at the positions that are read. Matrix products run in the chosen precision; residuals and norms
stay in fp32, which is what keeps scores stable.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from kpx_spacy.mlm.attention import Attention
from kpx_spacy.mlm.dense import Dense, joined
from kpx_spacy.mlm.devices import to_device
from kpx_spacy.mlm.families import AdapterWeights, EncoderWeights, HeadWeights, LayerWeights
from kpx_spacy.mlm.logits import Decoder, target_log_probs
from kpx_spacy.mlm.passes import Batch

# Kernels are compiled and cached by shape, so row counts are rounded up to a multiple of this.
_ROW_MULTIPLE = 16


class _Adapter:
    def __init__(self, weights: AdapterWeights, activation: str, dtype: torch.dtype) -> None:
        self._norm, self._residual_is_normed = weights.norm, weights.residual_is_normed
        self._down = Dense(weights.down, dtype, activation)
        self._up = Dense(weights.up, dtype, follows_activation=True)

    def __call__(self, hidden: Tensor) -> Tensor:
        normed = hidden if self._norm is None else self._norm(hidden)
        return (normed if self._residual_is_normed else hidden) + self._up(self._down(normed))


class _Layer:
    """An encoder layer on either side of its attention, where each position stands alone."""

    def __init__(self, weights: LayerWeights, encoder: EncoderWeights, dtype: torch.dtype) -> None:
        self._norms_first = encoder.final_norm is not None
        self._attention_norm, self._output_norm = weights.attention_norm, weights.output_norm
        self._query_key_value = Dense(joined(weights.query_key_value), dtype)
        self._attention_out = Dense(weights.attention_out, dtype)
        self._up = Dense(weights.up, dtype, encoder.activation)
        self._down = Dense(weights.down, dtype, follows_activation=True)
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


class _Head:
    def __init__(self, weights: HeadWeights, dtype: torch.dtype) -> None:
        # Rounding to int8 would magnify last digits of fp32, which vary with a batch's size.
        dense_dtype = dtype if dtype == torch.int8 else torch.float32
        self._dense = Dense(weights.dense, dense_dtype, weights.activation)
        self._norm, self._decoder = weights.norm, Decoder(weights.decoder, dtype)

    def log_probs(self, hidden: Tensor, targets: Tensor) -> Tensor:
        return target_log_probs(self._decoder(self._norm(self._dense(hidden)), targets), targets)

    def logits(self, hidden: Tensor, targets: Tensor) -> Tensor:
        return torch.cat(list(self._decoder(self._norm(self._dense(hidden)), targets)), 1).float()


class FastForward:
    """From a batch to the log-probabilities of its targets, or to what the layers compute."""

    def __init__(self, weights: EncoderWeights, dtype: torch.dtype) -> None:
        self._embeddings, self.piece_embeddings = weights.embeddings, weights.embeddings.pieces
        self._device, self._dtype = self.piece_embeddings.device, dtype
        self._n_heads, self._final_norm = weights.n_heads, weights.final_norm
        self._layers = [_Layer(layer, weights, dtype) for layer in weights.layers]
        self._head_weights = weights.head

    def fit(self, rows: np.ndarray) -> None:
        """Show int8's products what their inputs are like, before anything else."""
        self._typical = self.states([rows], [len(self._layers)])[:, 0]

    @cached_property
    def _head(self) -> _Head:
        assert self._head_weights, "`Engine.load` refuses to probe a model without a head."
        head = _Head(self._head_weights, self._dtype)
        if self._dtype == torch.int8:
            head.log_probs(self._typical, torch.zeros(len(self._typical), dtype=torch.int64))
        return head

    def log_probs(self, batch: Batch) -> Tensor:
        [(hidden, _)] = deque(self._encode(batch.blocks, batch.positions), maxlen=1)
        return self._head.log_probs(hidden, self._padded(batch.targets))[: len(batch.targets)]

    def logits(self, batch: Batch) -> Tensor:
        """In fp32, at the read positions. Each row is shifted by a constant."""
        [(hidden, _)] = deque(self._encode(batch.blocks, batch.positions), maxlen=1)
        return self._head.logits(hidden, self._padded(batch.targets))[: len(batch.targets)]

    def states(self, blocks: list[np.ndarray], layers: Sequence[int]) -> Tensor:
        """The hidden states (position, layer, width) of the blocks laid end to end."""
        n_positions = sum(block.size for block in blocks)
        steps = enumerate(islice(self._encode(blocks), max(layers) + 1))
        kept = {n: hidden[:n_positions].clone() for n, (hidden, _) in steps if n in layers}
        return torch.stack([kept[layer] for layer in layers], dim=1)

    def attention(self, blocks: list[np.ndarray], n_layers: int) -> list[Tensor]:
        """For each block, the attention (row, layer, head, from, to) of the first layers."""
        maps = Attention(blocks, self._n_heads).maps
        layers = [maps(projected) for _, projected in islice(self._encode(blocks), 1, n_layers + 1)]
        return [torch.stack(block, dim=1) for block in zip(*layers, strict=True)]

    def _encode(
        self, blocks: list[np.ndarray], reads: np.ndarray | None = None
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """The embeddings, then each layer's output, beside its queries, keys and values.

        The next layer overwrites an output. The last holds only the `reads`, if there are any.
        """
        placed = np.concatenate(
            [(block + (np.arange(block.shape[1]) << 32)).ravel() for block in blocks]
        )
        distinct, copies = map(self._padded, np.unique(placed, return_inverse=True))
        hidden = self._embeddings(distinct & 0xFFFFFFFF, distinct >> 32)
        projected = self._layers[0].project(hidden)
        hidden, projected = (part.index_select(0, copies) for part in (hidden, projected))
        yield hidden, projected
        attend = Attention(blocks, self._n_heads)
        for layer in self._layers:
            is_last = layer is self._layers[-1]
            if layer is not self._layers[0]:
                projected = layer.project(hidden)
            attended = attend(projected)
            if is_last and reads is not None:
                read = self._padded(reads)
                hidden, attended = (part.index_select(0, read) for part in (hidden, attended))
            hidden = layer.finish(hidden, attended)
            if is_last and self._final_norm is not None:
                hidden = self._final_norm(hidden)
            yield hidden, projected

    def _padded(self, values: np.ndarray) -> Tensor:
        return to_device(np.pad(values, (0, -len(values) % _ROW_MULTIPLE)), self._device)
