"""The scoring engine: probes in, log-probabilities out."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import torch

from kpx_spacy.mlm.alignment import Aligner, Alignment
from kpx_spacy.mlm.devices import (
    DTYPES,
    INT8,
    choose_device,
    choose_precision,
    enough_memory,
    is_out_of_memory,
)
from kpx_spacy.mlm.families import has_fast_path, load_encoder_weights
from kpx_spacy.mlm.fast import FastForward
from kpx_spacy.mlm.general import GeneralForward
from kpx_spacy.mlm.known_models import engine_config
from kpx_spacy.mlm.loading import (
    choose_adapter,
    load_encoder,
    max_positions,
    model_revision,
    no_head_error,
)
from kpx_spacy.mlm.passes import CONTEXT_PIECES, Frame, Passes, plan_passes
from kpx_spacy.text.words import Sentence

# On a CPU a batch's activations should stay in cache; an accelerator needs many rows to be busy.
_TOKEN_BUDGETS = {"cpu": 2048, "mps": 8192, "cuda": 32768}
# Bounds the memory of planning, however many probes are asked for at once.
_PROBES_PER_PLAN = 1 << 16
# Attention takes time with the square of a row's length, so models that could read more don't.
_MAX_POSITIONS = 512
# Narrower models spend too little of their time on matrix products.
_LEAST_INT8_WIDTH = 256
_MADE_UP_SHAPE = (8, 14)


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
        config = engine_config(model)
        self.is_fast = has_fast_path(config)
        prefix, suffix = self.aligner.prefix, self.aligner.suffix
        n_positions = max_positions(config, self.aligner.max_length)
        self.max_pieces: int = min(n_positions, _MAX_POSITIONS) - len(prefix) - len(suffix)
        self.text_positions = slice(len(prefix), -len(suffix) or None)
        self.n_layers: int = config.num_hidden_layers
        self.n_heads: int = config.num_attention_heads
        self.width: int = config.hidden_size
        context = min(CONTEXT_PIECES, self.max_pieces)
        self._frame = Frame(prefix, suffix, self.aligner.mask_id, context)
        self._lock = threading.Lock()

    @property
    def suits_int8(self) -> bool:
        return self.is_fast and self.width >= _LEAST_INT8_WIDTH

    def log_probs(self, alignment: Alignment, probes: np.ndarray) -> np.ndarray:
        """The base-2 log-probability of each probe's word; NaN where the model has none."""
        distinct, inverse = np.unique(probes, return_inverse=True)
        log_probs = np.full(len(distinct), np.nan, dtype=np.float32)
        # Nothing is read back before the end, so a GPU computes while the next part is planned.
        queued = []
        for start in range(0, len(distinct), _PROBES_PER_PLAN):
            passes = plan_passes(alignment, distinct[start : start + _PROBES_PER_PLAN], self._frame)
            queued.append((start, self._run(passes), passes.piece_reads, passes.piece_probes))
        for start, reads, piece_reads, owners in queued:
            sums = np.bincount(owners, reads.cpu().numpy()[piece_reads])
            log_probs[start + owners] = sums[owners]
        return log_probs[inverse].reshape(np.shape(probes))

    @cached_property
    def forward(self) -> FastForward | GeneralForward:
        dtype = (DTYPES | {INT8: torch.int8})[self.identity.precision]
        with enough_memory(self.device):
            if self.is_fast:
                weights = load_encoder_weights(self.model, self.identity.adapter, self.device)
                self._has_head = weights.head is not None
                forward = FastForward(weights, dtype)
                if dtype == torch.int8:
                    forward.fit(self._made_up_rows(len(weights.embeddings.pieces)))
                return forward
            model, self._has_head = load_encoder(self.model)
            return GeneralForward(model.to(self.device).requires_grad_(False), dtype)

    def _made_up_rows(self, n_pieces: int) -> np.ndarray:
        """A model's outsized dimensions show on any pieces, and most on frames, stops and masks."""
        frame = self._frame
        stops = self.aligner.align([Sentence([",", "."], [False, False])]).ids
        rows = np.random.default_rng(0).integers(n_pieces // 50, n_pieces // 10, _MADE_UP_SHAPE)
        rows[:, 4], rows[:, 8], rows[:, -1] = stops[0], frame.mask_id, stops[-1]
        return np.array([[*frame.prefix, *row, *frame.suffix] for row in rows])

    def load(self, *, needs_head: bool = True) -> None:
        """Read the weights now. Hidden states need no masked-word head, but probes do."""
        with self._lock:
            _ = self.forward
        if needs_head and not self._has_head:
            raise no_head_error(self.model)

    def in_batches[Result](
        self, row_bounds: np.ndarray, run: Callable[[int, int], Result]
    ) -> Iterator[Result]:
        """`run(first_row, end_row)` for as many rows at a time as fit the token budget.

        When memory runs out, the budget shrinks.
        """
        first = 0
        while first < len(row_bounds) - 1:
            self.load(needs_head=False)
            fitting = np.searchsorted(row_bounds, row_bounds[first] + self.token_budget, "right")
            end = max(int(fitting) - 1, first + 1)
            with enough_memory(self.device), self._lock, torch.inference_mode():
                try:
                    result = run(first, end)
                except (RuntimeError, MemoryError) as error:
                    if not is_out_of_memory(error) or end == first + 1:
                        raise
                    self.token_budget = int(row_bounds[end] - row_bounds[first]) // 2
                    continue
            self.n_passes += end - first
            first = end
            yield result

    def _run(self, passes: Passes) -> torch.Tensor:
        def run(first_row: int, end_row: int) -> torch.Tensor:
            return self.forward.log_probs(passes.batch(first_row, end_row))

        self.load()
        results = list(self.in_batches(passes.row_bounds, run))
        return torch.cat(results) if results else torch.empty(0)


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

    `lang` picks an X-MOD model's adapter when none is named. `INT8` is a precision only for a
    model that `suits_int8`, on a device that `has_quick_int8`.
    """
    chosen_device = choose_device(device)
    if precision != INT8:
        precision = choose_precision(precision, chosen_device)
    adapter = choose_adapter(engine_config(model), adapter, lang)
    identity = ModelIdentity(model_revision(model), adapter, precision)
    engine = _engines.get((identity, chosen_device))
    if engine is None:
        engine = _engines[identity, chosen_device] = Engine(model, identity, chosen_device)
    return engine
