"""Columns of strings in Arrow, where a word costs its letters and not a Python object."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def coded(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The values that occur, and each row's index among them."""
    encoded = column.combine_chunks().dictionary_encode()
    codes = encoded.indices.to_numpy()
    is_used = np.zeros(len(encoded.dictionary), dtype=bool)
    is_used[codes] = True
    if not is_used.all():
        codes = (np.cumsum(is_used) - 1).astype(codes.dtype)[codes]
    return encoded.dictionary.filter(is_used), codes


def as_arrays(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each string starts and the last one ends, and the UTF-8 bytes that this counts in."""
    _, offsets, letters = strings.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return starts, np.frombuffer(letters or b"", np.uint8)


def from_arrays(starts: np.ndarray, letters: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(starts) - 1, *map(pa.py_buffer, (starts, letters)))


def with_spaced(words: pa.Array) -> pa.Array:
    """Some words, and then each again with a space after it."""
    words = words.cast(pa.string())
    return pa.concat_arrays([words, pc.binary_join_element_wise(words, "", " ")])
