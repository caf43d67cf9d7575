"""The forward pass for any masked model, through its own code in transformers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from kpx_spacy.mlm.passes import Batch


class GeneralForward:
    """From a batch to fp32 logits at its read positions."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        self._model, self._dtype = model, dtype

    def __call__(self, batch: Batch) -> Tensor:
        logits, start = [], 0
        for block in batch.blocks:
            inside = (start <= batch.positions) & (batch.positions < start + block.size)
            logits.append(self._block_logits(block, batch.positions[inside] - start))
            start += block.size
        return torch.cat(logits)

    def _block_logits(self, block: np.ndarray, positions: np.ndarray) -> Tensor:
        device = self._model.device
        ids, reads = (torch.from_numpy(array).to(device) for array in (block, positions))

        def keep_reads(module: Any, inputs: Any, output: Any) -> None:
            # Whatever head follows the encoder now runs on the read positions only, and in fp32.
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[None, reads].float()
            torch.set_autocast_enabled(device.type, False)

        is_reduced = self._dtype != torch.float32
        with (
            self._model.base_model.register_forward_hook(keep_reads),
            torch.autocast(device.type, self._dtype if is_reduced else None, enabled=is_reduced),
        ):
            return self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits[0]
