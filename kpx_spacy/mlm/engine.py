"""The scoring engine: probes in, log-probabilities out."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import torch
import torch.nn.functional as F

from kpx_spacy.measures.phraseness import LN2
from kpx_spacy.mlm.alignment import Aligner, Alignment
from kpx_spacy.mlm.devices import DTYPES, choose_device, choose_precision, is_out_of_memory
from kpx_spacy.mlm.families import encoder_weights, has_tuned_path
from kpx_spacy.mlm.general import GeneralForward
from kpx_spacy.mlm.loading import choose_adapter, load_config, load_masked_model, model_revision
from kpx_spacy.mlm.passes import CONTEXT_PIECES, Batch, Frame, Passes, plan_passes
from kpx_spacy.mlm.tuned import TunedForward

# On a CPU a batch's activations should stay in cache; an accelerator needs many rows to be busy.
_TOKEN_BUDGETS = {"cpu": 2048, "mps": 8192, "cuda": 32768}
# Bounds the memory of planning, however many probes are asked for at once.
_PROBES_PER_PLAN = 1 << 16


class ModelIdentity(NamedTuple):
    """Everything that decides a log-probability, apart from the text."""

    revision: str
    adapter: str | None
    precision: str


class Engine:
    """One masked model on one device. Its weights are read when the first probe needs them.

    Get one from `shared_engine`.
    """

    def __init__(self, model: str, identity: ModelIdentity, device: torch.device) -> None:
        self.model, self.identity, self.device = model, identity, device
        self.aligner = Aligner(model)
        self.token_budget = _TOKEN_BUDGETS[device.type]
        self.n_passes = 0
        config = load_config(model)
        self.is_tuned = has_tuned_path(config)
        prefix, suffix = self.aligner.prefix, self.aligner.suffix
        # RoBERTa keeps two of its positions for itself.
        n_positions = getattr(config, "max_position_embeddings", self.aligner.max_length) - 2
        context = min(CONTEXT_PIECES, n_positions - len(prefix) - len(suffix))
        self._frame = Frame(prefix, suffix, self.aligner.mask_id, context)
        self._lock = threading.Lock()

    def log_probs(self, alignment: Alignment, probes: np.ndarray) -> np.ndarray:
        """The base-2 log-probability of each probe's word; NaN where the model has none."""
        distinct, inverse = np.unique(probes, return_inverse=True)
        log_probs = np.full(len(distinct), np.nan, dtype=np.float32)
        for start in range(0, len(distinct), _PROBES_PER_PLAN):
            passes = plan_passes(alignment, distinct[start : start + _PROBES_PER_PLAN], self._frame)
            with self._lock:
                pieces = self._run(passes)[passes.piece_reads]
            scored = np.unique(passes.piece_probes)
            log_probs[start + scored] = np.bincount(passes.piece_probes, pieces)[scored]
        return log_probs[inverse].reshape(np.shape(probes))

    @cached_property
    def forward(self) -> Callable[[Batch], torch.Tensor]:
        model = load_masked_model(self.model).to(self.device).requires_grad_(False)
        dtype = DTYPES[self.identity.precision]
        if self.is_tuned:
            return TunedForward(encoder_weights(model, self.identity.adapter), dtype)
        return GeneralForward(model, dtype)

    def _run(self, passes: Passes) -> np.ndarray:
        results, row = [], 0
        while row < passes.n_rows:
            batch, next_row = passes.batch(row, self.token_budget)
            forward = self.forward
            try:
                with torch.inference_mode():
                    results.append(_target_log_probs(forward(batch), batch.targets))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or next_row == row + 1:
                    raise
                self.token_budget = sum(block.size for block in batch.blocks) // 2
            else:
                row = next_row
        self.n_passes += passes.n_rows
        return torch.cat(results).cpu().numpy() if results else np.empty(0, dtype=np.float32)


def _target_log_probs(logits: torch.Tensor, targets: np.ndarray) -> torch.Tensor:
    """Unlike `log_softmax`, this keeps its relative precision when p is close to 1."""
    index = torch.from_numpy(targets).to(logits.device)[:, None]
    chosen = logits.gather(1, index)
    others = logits.scatter_(1, index, -torch.inf)
    peak = others.amax(dim=1, keepdim=True)
    odds_against = others.sub_(peak).exp_().sum(dim=1, keepdim=True).log_() + (peak - chosen)
    return F.softplus(odds_against[:, 0]) / -LN2


_engines: WeakValueDictionary[tuple[ModelIdentity, torch.device], Engine] = WeakValueDictionary()


def shared_engine(
    model: str,
    *,
    adapter: str | None = None,
    device: str = "auto",
    precision: str = "auto",
    lang: str | None = None,
) -> Engine:
    """The engine for a hub name or folder. Callers with the same settings share one.

    `lang` picks an X-MOD model's adapter when none is named.
    """
    chosen_device = choose_device(device)
    precision = choose_precision(precision, chosen_device)
    adapter = choose_adapter(load_config(model), adapter, lang)
    identity = ModelIdentity(model_revision(model), adapter, precision)
    engine = _engines.get((identity, chosen_device))
    if engine is None:
        engine = _engines[identity, chosen_device] = Engine(model, identity, chosen_device)
    return engine
