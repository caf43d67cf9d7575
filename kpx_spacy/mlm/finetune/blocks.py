"""Text as blocks of pieces that are all equally long, so that nothing is padded."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from kpx_spacy.arrays import concatenated_ranges
from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Aligner, Alignment, Sentence

# The role of a piece. Special tokens and words with an unknown piece are never masked.
UNMASKABLE, STARTS_WORD, CONTINUES_WORD = range(3)

_PASSAGES_PER_CALL = 256
_MIN_PIECES = 32
_MIN_BLOCKS = 4
_MAX_HELD_OUT_PIECES = 32_768


@dataclass(frozen=True)
class Blocks:
    """Two arrays with a row for each block: the ids of its pieces, and their roles."""

    ids: np.ndarray
    roles: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.ids[rows], self.roles[rows])

    def split(self, held_out_share: float, random: np.random.Generator) -> tuple[Self, Self]:
        """Blocks to train on, and at least one held out."""
        most = min(len(self) - 1, _MAX_HELD_OUT_PIECES // self.ids.shape[1])
        n_held_out = max(1, min(round(held_out_share * len(self)), most))
        order = random.permutation(len(self))
        return self[order[n_held_out:]], self[order[:n_held_out]]


def pack(passages: Iterable[Sentence], aligner: Aligner, block_pieces: int) -> Blocks:
    """Lay passages end to end and cut them into blocks, which are shorter if text is scarce.

    What is left over, less than one block, is not used.
    """
    prefix, suffix = aligner.prefix, aligner.suffix
    passages, chunks = iter(passages), []
    while chunk := list(islice(passages, _PASSAGES_PER_CALL)):
        chunks.append(_separated(aligner.align(chunk), suffix + prefix))
    n_pieces = sum(len(ids) for ids, _ in chunks)
    if n_pieces < _MIN_PIECES:
        raise KpxError(
            f"There is too little text to finetune on: {n_pieces} pieces, not counting repeats. "
            "Give a larger corpus."
        )
    length = min(block_pieces - len(prefix) - len(suffix), n_pieces // _MIN_BLOCKS)
    ids, roles = (
        np.concatenate(parts)[: n_pieces - n_pieces % length].reshape(-1, length)
        for parts in zip(*chunks, strict=True)
    )
    # A word that the cut divided could be guessed from its end alone, so that end is not masked.
    roles[np.logical_and.accumulate(roles == CONTINUES_WORD, axis=1)] = UNMASKABLE
    edges = [0] * len(prefix) + [length] * len(suffix)
    return Blocks(
        np.insert(ids, edges, prefix + suffix, axis=1), np.insert(roles, edges, UNMASKABLE, axis=1)
    )


def _separated(alignment: Alignment, separator: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The ids and roles of some passages' pieces, with a separator after each passage."""
    starts, ends = alignment.word_start, alignment.word_end
    roles = np.full(len(alignment.ids), UNMASKABLE, dtype=np.int8)
    roles[starts[alignment.is_known]] = STARTS_WORD
    # Words that share a piece are masked together, as this overwrites the second one's start.
    later_pieces, words = concatenated_ranges(np.minimum(starts + 1, ends), ends)
    roles[later_pieces[alignment.is_known[words]]] = CONTINUES_WORD
    passage_ends = np.unique(alignment.sentence_end)
    places = np.repeat(passage_ends, len(separator))
    ids = np.insert(alignment.ids.astype(np.int32), places, separator * len(passage_ends))
    return ids, np.insert(roles, places, UNMASKABLE)
