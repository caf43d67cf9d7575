"""How long the engine computes, and how long its matrix products alone would take.

`python -m benchmarks.engine_clock FILE ARGUMENTS` is `kpx ARGUMENTS`, and writes the engine's
seconds into FILE.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import torch

from kpx_spacy.mlm.dense import Dense
from kpx_spacy.mlm.engine import Engine

# An encoder's largest product suits a CPU best. An accelerator needs a larger one.
_CPU_SHAPE, _ACCELERATOR_SHAPE = (2048, 768, 3072), (8192, 8192, 8192)


@dataclass
class EngineWork:
    seconds: float = 0.0
    operations: Counter = field(default_factory=Counter)  # of matrix products, by dtype

    def floor_seconds(self, device: torch.device) -> float:
        return sum(n / matrix_rate(device, dtype) for dtype, n in self.operations.items())


@contextmanager
def engine_clock() -> Iterator[EngineWork]:
    work, in_batches, multiply = EngineWork(), Engine.in_batches, Dense.__call__

    def timed_batches(engine, row_bounds, run):
        def timed_run(first, end):
            start = time.perf_counter()
            result = run(first, end)
            if end == len(row_bounds) - 1:
                wait_for(engine.device)
            work.seconds += time.perf_counter() - start
            return result

        return in_batches(engine, row_bounds, timed_run)

    def counted(dense, rows):
        output = multiply(dense, rows)
        work.operations[output.dtype] += 2 * rows.numel() * output.shape[-1]
        return output

    with (
        patch.object(Engine, "in_batches", timed_batches),
        patch.object(Dense, "__call__", counted),
    ):
        yield work


@torch.inference_mode()
def matrix_rate(device: torch.device, dtype: torch.dtype) -> float:
    """Operations a second of one large product, at best."""
    n_rows, n_in, n_out = _CPU_SHAPE if device.type == "cpu" else _ACCELERATOR_SHAPE
    dense = Dense(torch.nn.Linear(n_in, n_out, device=device), dtype)
    rows, times = torch.randn(n_rows, n_in, device=device, dtype=dtype), []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(4):
            dense(rows)
        wait_for(device)
        times.append((time.perf_counter() - start) / 4)
    return 2 * n_rows * n_in * n_out / min(times)


def wait_for(device: torch.device) -> None:
    if device.type != "cpu":
        torch.accelerator.synchronize(device)


if __name__ == "__main__":
    from kpx_spacy.cli import main

    report = Path(sys.argv.pop(1))
    with engine_clock() as work:
        try:
            main()
        finally:
            report.write_text(str(work.seconds))
