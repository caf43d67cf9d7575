"""From probes to model inputs: masked copies of sentences, without repeats, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kpx_spacy.arrays import concatenated_ranges, running_total
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.mlm.probes import first_words, masked_words, target_words, windows_of

CONTEXT_PIECES = 128
# In a long sentence the context moves in steps, so that neighbouring windows share it.
_CONTEXT_STEP = 16


class Frame(NamedTuple):
    """What a model expects around and in place of text."""

    prefix: Sequence[int]
    suffix: Sequence[int]
    mask_id: int
    context: int  # the most pieces of text in one pass


class Batch(NamedTuple):
    """Rows of piece ids in blocks of equal length, and what to read from the model's output."""

    blocks: list[np.ndarray]
    positions: np.ndarray  # into the blocks' pieces laid end to end
    targets: np.ndarray  # the piece whose probability is wanted at each position


@dataclass(frozen=True)
class Passes:
    """The distinct model inputs that some probes need, shortest first, laid end to end."""

    ids: np.ndarray
    row_bounds: np.ndarray
    read_positions: np.ndarray  # sorted
    read_targets: np.ndarray
    # A probe's log-probability is the sum of its reads. One that cannot be scored has none.
    piece_reads: np.ndarray
    piece_probes: np.ndarray

    def batch(self, first_row: int, end_row: int) -> Batch:
        start, end = self.row_bounds[first_row], self.row_bounds[end_row]
        lengths, counts = np.unique(
            np.diff(self.row_bounds[first_row : end_row + 1]), return_counts=True
        )
        parts = np.split(self.ids[start:end], np.cumsum(lengths * counts)[:-1])
        blocks = [part.reshape(count, -1) for part, count in zip(parts, counts, strict=True)]
        reads = slice(*np.searchsorted(self.read_positions, [start, end]))
        return Batch(blocks, self.read_positions[reads] - start, self.read_targets[reads])


def plan_passes(alignment: Alignment, probes: np.ndarray, frame: Frame) -> Passes:
    """Plan the passes for `probes`, leaving out unknown words and windows wider than a context."""
    windows, window = np.unique(windows_of(probes), return_inverse=True)
    context_start, context_size, fits = _contexts(alignment, windows, frame.context)
    targets = target_words(probes)
    usable = fits[window] & alignment.is_known[targets]
    context_size[np.bincount(window[usable], minlength=len(windows)) == 0] = 0  # needs no pass

    rows: list[np.ndarray] = []
    row_start = np.zeros(len(windows), dtype=np.int64)
    n_tokens = 0
    for size in np.unique(context_size[context_size > 0]):
        chosen = np.flatnonzero(context_size == size)
        copies = _masked_copies(alignment, windows[chosen], context_start[chosen], size, frame)
        as_bytes = copies.view(f"V{copies.strides[0]}").ravel()
        # In the order of the text, so that a batch holds copies of few sentences.
        _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
        kept = np.sort(first)
        rows.append(copies[kept])
        row_start[chosen] = n_tokens + np.searchsorted(kept, first[inverse]) * copies.shape[1]
        n_tokens += rows[-1].size

    starts = alignment.word_start[targets]
    pieces, owners = concatenated_ranges(
        starts, np.where(usable, alignment.word_end[targets], starts)
    )
    positions = pieces + (row_start - context_start + len(frame.prefix))[window[owners]]
    reads, piece_reads = np.unique(positions << 32 | alignment.ids[pieces], return_inverse=True)
    counts, lengths = np.array([block.shape for block in rows], dtype=np.int64).reshape(-1, 2).T
    return Passes(
        ids=np.concatenate([np.empty(0, dtype=np.int64), *(block.ravel() for block in rows)]),
        row_bounds=running_total(np.repeat(lengths, counts)),
        read_positions=reads >> 32,
        read_targets=reads & 0xFFFFFFFF,
        piece_reads=piece_reads,
        piece_probes=owners,
    )


def _contexts(
    alignment: Alignment, probes: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first piece and the size of what each probe sees, and whether its window fits in it."""
    first = first_words(probes)
    words, owners = masked_words(probes)
    last = words[np.searchsorted(owners, np.arange(len(probes)), side="right") - 1]
    window_start, window_end = alignment.word_start[first], alignment.word_end[last]
    sentence_start, sentence_end = alignment.sentence_start[first], alignment.sentence_end[first]
    size = np.minimum(sentence_end - sentence_start, limit)
    centred = (window_start + window_end - size + _CONTEXT_STEP) // 2 - sentence_start
    start = sentence_start + centred // _CONTEXT_STEP * _CONTEXT_STEP
    start = np.clip(start, window_end - size, window_start)
    start = np.clip(start, sentence_start, sentence_end - size)
    return start, size, (start <= window_start) & (window_end <= start + size)


def _masked_copies(
    alignment: Alignment, probes: np.ndarray, context_start: np.ndarray, size: int, frame: Frame
) -> np.ndarray:
    before = len(frame.prefix)
    copies = np.empty((len(probes), before + size + len(frame.suffix)), dtype=np.int32)
    copies[:, :before] = frame.prefix
    copies[:, before : before + size] = sliding_window_view(alignment.ids, size)[context_start]
    copies[:, before + size :] = frame.suffix
    words, word_rows = masked_words(probes)
    pieces, owners = concatenated_ranges(alignment.word_start[words], alignment.word_end[words])
    rows = word_rows[owners]
    copies[rows, before + pieces - context_start[rows]] = frame.mask_id
    return copies
