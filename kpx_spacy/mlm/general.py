"""The forward pass for any masked model, through its own code in transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kpx_spacy.mlm.devices import to_device
from kpx_spacy.mlm.logits import target_log_probs
from kpx_spacy.mlm.passes import Batch


class GeneralForward:
    """The methods of `FastForward`, and logits that can be trained on."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        self._model, self._dtype = model, dtype

    @property
    def piece_embeddings(self) -> Tensor:
        return self._model.get_input_embeddings().weight

    def log_probs(self, batch: Batch) -> Tensor:
        return target_log_probs([self.logits(batch)], to_device(batch.targets, self._model.device))

    def logits(self, batch: Batch) -> Tensor:
        """In fp32, at the read positions."""
        logits, start = [], 0
        for block in batch.blocks:
            inside = (start <= batch.positions) & (batch.positions < start + block.size)
            logits.append(self._block_logits(block, batch.positions[inside] - start))
            start += block.size
        return torch.cat(logits)

    def states(self, blocks: list[np.ndarray], layers: Sequence[int]) -> Tensor:
        outputs = (self._encode(block, output_hidden_states=True).hidden_states for block in blocks)
        return torch.cat(
            [
                torch.stack([states[n].float() for n in layers], 2).flatten(0, 1)
                for states in outputs
            ]
        )

    def attention(self, blocks: list[np.ndarray], n_layers: int) -> list[Tensor]:
        # The fused kernels never hold the maps.
        self._model.set_attn_implementation("eager")
        outputs = (self._encode(block, output_attentions=True).attentions for block in blocks)
        return [torch.stack(maps[:n_layers], dim=1).float() for maps in outputs]

    def _encode(self, block: np.ndarray, **outputs: bool) -> Any:
        ids = to_device(block, self._model.device)
        with self._autocast():
            return self._model.base_model(ids, attention_mask=torch.ones_like(ids), **outputs)

    def _autocast(self) -> torch.autocast:
        is_reduced = self._dtype != torch.float32
        dtype = self._dtype if is_reduced else None
        return torch.autocast(self._model.device.type, dtype, enabled=is_reduced)

    def _block_logits(self, block: np.ndarray, positions: np.ndarray) -> Tensor:
        device = self._model.device
        ids, reads = (to_device(array, device) for array in (block, positions))

        def keep_reads(module: Any, inputs: Any, output: Any) -> None:
            # Whatever head follows the encoder now runs on the read positions only, and in fp32.
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[None, reads].float()
            torch.set_autocast_enabled(device.type, False)

        with self._model.base_model.register_forward_hook(keep_reads), self._autocast():
            return self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits[0]
