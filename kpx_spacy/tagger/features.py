"""What a frozen encoder tells a head about each word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Alignment, Sentence
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.mlm.states import piece_states, row_attention, sentence_windows, word_means
from kpx_spacy.tagger.rows import Rows
from kpx_spacy.text.spelling import lowered
from kpx_spacy.text.words import Words, remembered


@dataclass(frozen=True)
class States:
    """Hidden states, averaged over a word's pieces. A depth is a share of the encoder's layers."""

    depths: Sequence[float]

    def __post_init__(self) -> None:
        if not self.depths or not all(0 <= depth <= 1 for depth in self.depths):
            raise KpxError(f"depths are shares of the layers, from 0 to 1, not {self.depths}.")

    def __call__(self, engine: Engine, alignment: Alignment) -> np.ndarray:
        layers = [round(depth * engine.n_layers) for depth in self.depths]
        states = word_means(piece_states(engine, alignment, layers), alignment)
        return states.reshape(len(states), -1)


@dataclass(frozen=True)
class AttentionBand:
    """The attention that a word's first piece pays to each word up to `reach` places away.

    A word's vector unfolds to (layer and head, 2 * reach + 1).
    """

    n_layers: int
    reach: int

    def __call__(self, engine: Engine, alignment: Alignment) -> np.ndarray:
        n_layers, n_words = min(self.n_layers, engine.n_layers), len(alignment.word_start)
        offsets = np.arange(-self.reach, self.reach + 1)
        band = np.zeros((n_words, n_layers * engine.n_heads, len(offsets)), dtype=np.float32)
        windows = sentence_windows(alignment, engine.max_pieces)
        rows = [alignment.ids[start:end] for start, end, _, _ in windows]
        for number, maps in row_attention(engine, rows, n_layers):
            start, end, own_start, own_end = windows[number]
            maps = maps[..., engine.text_positions, engine.text_positions]
            totals = np.pad(maps.reshape(-1, *maps.shape[2:]).cumsum(2), ((0, 0), (0, 0), (1, 0)))
            words = np.arange(*np.searchsorted(alignment.word_start, [own_start, own_end]))
            words = words[alignment.word_end[words] > alignment.word_start[words]]
            others = words[:, None] + offsets
            low, high = (
                np.clip(edge.take(others, mode="clip"), start, end) - start
                for edge in (alignment.word_start, alignment.word_end)
            )
            source = alignment.word_start[words, None] - start
            paid = totals[:, source, high] - totals[:, source, low]
            band[words] = (paid * ((others >= 0) & (others < n_words))).transpose(1, 0, 2)
        return band.reshape(n_words, -1)


Reading = Callable[[Engine, Alignment], np.ndarray]


class FrozenFeatures:
    """A vector for each word of some rows. Given room, it keeps them for the next epoch."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.room = self._used = 0  # bytes
        self._kept: dict[Sentence, np.ndarray] = {}

    def __call__(self, engine: Engine, rows: Rows) -> np.ndarray:
        words, spaces = _calm(rows.text), rows.text.space_after
        wanted = [
            Sentence(tuple(words[row]), (*spaces[row][:-1].tolist(), False)) for row in rows.slices
        ]
        missing = list(dict.fromkeys(row for row in wanted if row not in self._kept))
        new = dict(zip(missing, self._read(engine, missing), strict=True)) if missing else {}
        if (used := self._used + sum(vectors.nbytes for vectors in new.values())) <= self.room:
            self._kept |= new
            self._used = used
        return np.concatenate([new[row] if row in new else self._kept[row] for row in wanted])

    def _read(self, engine: Engine, rows: list[Sentence]) -> list[np.ndarray]:
        vectors = self._reading(engine, engine.aligner.align(rows))
        return np.split(vectors, np.cumsum([len(row.words) for row in rows])[:-1])

    def __reduce__(self) -> tuple:
        # A worker process only predicts.
        return type(self), (self._reading,)


@remembered
def _calm(text: Words) -> np.ndarray:
    """A model reads SHOUTED TEXT in fragments."""
    words = text.forms[text.form]
    words[text.is_shouted] = [lowered(word, text.lang) for word in words[text.is_shouted]]
    return words
