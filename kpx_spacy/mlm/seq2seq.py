"""How likely a T5 model finds several continuations of one prompt.

The source is encoded once, its keys and values are projected once a layer, and the continuations
form a tree, so that what they begin with is decoded once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from torch import Tensor

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import plain_backend
from kpx_spacy.mlm.devices import DTYPES, choose_device, choose_precision, enough_memory
from kpx_spacy.mlm.loading import load_any_tokenizer, load_config, load_weights

_KIND = "a T5 model"
# Attention within a tree takes time with the square of its size.
_CONTINUATIONS_PER_TREE = 128


def load_t5(name: str) -> tuple[Any, Any]:
    """The model in fp32, and its tokenizer."""
    if load_config(name, _KIND).model_type != "t5":
        raise KpxError(f"{name!r} is not {_KIND}. Choose one such as google-t5/t5-base.")
    model, _ = load_weights(transformers.T5ForConditionalGeneration, name, _KIND, needs_all=True)
    return model.requires_grad_(False), load_any_tokenizer(name, _KIND)


class Seq2Seq:
    """One T5 model on one device."""

    def __init__(self, model: str, *, device: str = "auto", precision: str = "auto") -> None:
        self.device = choose_device(device)
        self._dtype = DTYPES[choose_precision(precision, self.device)]
        if self._dtype == torch.float16:
            self._dtype = torch.float32  # T5's activations overflow in fp16.
        loaded, tokenizer = load_t5(model)
        self._backend = plain_backend(tokenizer)
        with enough_memory(self.device):
            self._model = loaded.to(self.device)

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        """The piece ids of each text, without special tokens."""
        return [row.ids for row in self._backend.encode_batch(texts, add_special_tokens=False)]

    def pieces_with_ends(self, text: str) -> tuple[list[int], np.ndarray]:
        """The piece ids of a text, and the character at which each ends."""
        encoding = self._backend.encode(text, add_special_tokens=False)
        return encoding.ids, np.array([end for _, end in encoding.offsets])

    @torch.inference_mode()
    def log_probs(
        self, source: Sequence[int], prompt: Sequence[int], continuations: Sequence[Sequence[int]]
    ) -> np.ndarray:
        """The natural log-probability of each continuation, after the start token and `prompt`."""
        config = self._model.config
        ids = torch.tensor([[*source, config.eos_token_id]], device=self.device)
        start = (config.decoder_start_token_id, *prompt)
        totals = []
        is_reduced = self._dtype != torch.float32
        with enough_memory(self.device), torch.autocast(self.device.type, self._dtype, is_reduced):
            encoded = self._model.encoder(input_ids=ids).last_hidden_state[0]
            across = [block.layer[1].EncDecAttention for block in self._model.decoder.block]
            memory = [(layer.k(encoded), layer.v(encoded)) for layer in across]
            for first in range(0, len(continuations), _CONTINUATIONS_PER_TREE):
                some = continuations[first : first + _CONTINUATIONS_PER_TREE]
                totals.append(self._tree_log_probs(memory, start, some))
        return np.concatenate([np.empty(0), *totals])

    def _tree_log_probs(
        self,
        memory: list[tuple[Tensor, Tensor]],
        start: tuple[int, ...],
        continuations: Sequence[Sequence[int]],
    ) -> np.ndarray:
        nodes = {start[:end]: end - 1 for end in range(1, len(start) + 1)}
        reads = [
            (owner, nodes.setdefault((*start, *pieces[:place]), len(nodes)), piece)
            for owner, pieces in enumerate(continuations)
            for place, piece in enumerate(pieces)
        ]
        owners, read_nodes, targets = np.array(reads, dtype=np.int64).reshape(-1, 3).T
        hidden = self._decode(nodes, memory)[len(start) - 1 :]
        if self._model.config.scale_decoder_outputs:
            hidden = hidden * hidden.shape[1] ** -0.5
        with torch.autocast(self.device.type, enabled=False):
            log_probs = self._model.lm_head(hidden.float()).log_softmax(-1)
        chosen = log_probs[read_nodes - len(start) + 1, targets].cpu().numpy()
        return np.bincount(owners, chosen, minlength=len(continuations))

    def _decode(
        self, nodes: dict[tuple[int, ...], int], memory: list[tuple[Tensor, Tensor]]
    ) -> Tensor:
        """The decoder's last state at each node. A node is its path, and sees only that."""
        decoder = self._model.decoder
        sees = np.zeros((len(nodes), len(nodes)), dtype=bool)
        for path, node in nodes.items():
            sees[node] = sees[nodes.get(path[:-1], node)]
            sees[node, node] = True
        depth = sees.sum(axis=1) - 1
        size = int(depth.max()) + 1
        by_depth = decoder.block[0].layer[0].SelfAttention.compute_bias(size, size)[0]
        unseen = torch.from_numpy(~sees).to(self.device)
        bias = by_depth[:, depth][:, :, depth].masked_fill(unseen, -torch.inf)

        hidden = decoder.embed_tokens(torch.tensor([p[-1] for p in nodes], device=self.device))
        for block, (keys, values) in zip(decoder.block, memory, strict=True):
            within, across, feed_forward = block.layer
            layer, normed = within.SelfAttention, within.layer_norm(hidden)
            hidden = hidden + _attend(layer, normed, layer.k(normed), layer.v(normed), bias)
            hidden = hidden + _attend(
                across.EncDecAttention, across.layer_norm(hidden), keys, values
            )
            hidden = feed_forward(hidden)
        return decoder.final_layer_norm(hidden)


def _attend(
    layer: Any, hidden: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None
) -> Tensor:
    query, key, value = (
        part.unflatten(1, (layer.n_heads, -1)).transpose(0, 1)
        for part in (layer.q(hidden), keys, values)
    )
    attended = F.scaled_dot_product_attention(query, key, value, bias, scale=1.0)
    return layer.o(attended.transpose(0, 1).flatten(1))
