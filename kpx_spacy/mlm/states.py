"""What an encoder makes of text: hidden states and attention maps, in fp32 arrays.

A row is the piece ids of one model input without its special tokens, at most `engine.max_pieces`.
Layers are numbered as in transformers: 0 is the embeddings, and -1 the last.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from math import prod

import numpy as np
import torch
import torch.nn.functional as F

from kpx_spacy.arrays import concatenated_ranges, running_total
from kpx_spacy.errors import check_range
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.engine import Engine

# In a long sentence, a piece has at least this share of a row on either side of it.
_MARGIN = 1 / 8


def row_states(
    engine: Engine, rows: Sequence[np.ndarray], layers: Sequence[int] = (-1,)
) -> Iterator[tuple[int, np.ndarray]]:
    """Each row's number and its states (position, layer, width), shortest row first.

    The positions include the special tokens: `engine.text_positions` leaves them out.
    """
    for layer in layers:
        check_range("A layer", layer, -engine.n_layers - 1, engine.n_layers)
    numbers = [layer % (engine.n_layers + 1) for layer in layers]

    def run(blocks: list[np.ndarray]) -> list[np.ndarray]:
        states = engine.forward.states(blocks, numbers).cpu().numpy()
        return np.split(states, np.cumsum([len(row) for block in blocks for row in block])[:-1])

    return _by_row(engine, rows, run)


def row_attention(
    engine: Engine, rows: Sequence[np.ndarray], n_layers: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Like `row_states`: the attention of the first layers (layer, head, from, to)."""
    check_range("The number of layers", n_layers, 1, engine.n_layers)

    def run(blocks: list[np.ndarray]) -> list[np.ndarray]:
        maps = engine.forward.attention(blocks, n_layers)
        return [row for block in maps for row in block.cpu().numpy()]

    return _by_row(engine, rows, run)


def piece_states(engine: Engine, alignment: Alignment, layers: Sequence[int] = (-1,)) -> np.ndarray:
    """The states (piece, layer, width) of `alignment.ids`, for sentences of any length."""
    windows = sentence_windows(alignment, engine.max_pieces)
    states = np.zeros((len(alignment.ids), len(layers), engine.width), dtype=np.float32)
    rows = [alignment.ids[start:end] for start, end, _, _ in windows]
    for number, row in row_states(engine, rows, layers):
        start, _, own_start, own_end = windows[number]
        states[own_start:own_end] = row[engine.text_positions][own_start - start : own_end - start]
    return states


def word_means(states: np.ndarray, alignment: Alignment) -> np.ndarray:
    """From a row for each piece to one for each word; zeros for a word without pieces."""
    pieces, _ = concatenated_ranges(alignment.word_start, alignment.word_end)
    rows = states.reshape(len(states), prod(states.shape[1:]))
    starts = torch.from_numpy(running_total(alignment.n_pieces)[:-1])
    means = F.embedding_bag(torch.from_numpy(pieces), torch.from_numpy(rows), starts, mode="mean")
    return means.numpy().reshape(len(starts), *states.shape[1:])


def sentence_windows(alignment: Alignment, size: int) -> list[tuple[int, int, int, int]]:
    bounds = np.unique(np.stack([alignment.sentence_start, alignment.sentence_end], 1), axis=0)
    return overlapping_windows(bounds.tolist(), size)


def overlapping_windows(
    bounds: Iterable[tuple[int, int]], size: int
) -> list[tuple[int, int, int, int]]:
    """Windows that cover each range: start, end, and the stretch that each speaks for."""
    margin = int(size * _MARGIN)
    windows = []
    for first, last in bounds:
        own_start = first
        while own_start < last:
            start = max(first, min(own_start - margin, last - size))
            end = min(start + size, last)
            own_end = end if end == last else end - margin
            windows.append((start, end, own_start, own_end))
            own_start = own_end
    return windows


def _by_row(
    engine: Engine,
    rows: Sequence[np.ndarray],
    run: Callable[[list[np.ndarray]], list[np.ndarray]],
) -> Iterator[tuple[int, np.ndarray]]:
    prefix, suffix = engine.aligner.prefix, engine.aligner.suffix
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    check_range("The number of pieces in a row", int(lengths.max(initial=0)), 0, engine.max_pieces)
    order = np.argsort(lengths, kind="stable")

    def run_rows(first: int, end: int) -> list[tuple[int, np.ndarray]]:
        numbers = order[first:end].tolist()
        framed = (np.concatenate([prefix, rows[number], suffix]) for number in numbers)
        blocks = [np.array(list(block), dtype=np.int64) for _, block in groupby(framed, len)]
        return list(zip(numbers, run(blocks), strict=True))

    bounds = running_total(lengths[order] + len(prefix) + len(suffix))
    for results in engine.in_batches(bounds, run_rows):
        yield from results
