"""The start of a stream, from which its layout is decided."""

from collections.abc import Iterator
from typing import TypeVar

_MAX_ITEMS = 200
_MAX_CHARACTERS = 2_000_000  # rows may be whole books

Item = TypeVar("Item")


def take_sample(items: Iterator[Item]) -> list[Item]:
    sample, size = [], 0
    for item in items:
        sample.append(item)
        size += len(repr(item))
        if len(sample) == _MAX_ITEMS or (size > _MAX_CHARACTERS and len(sample) > 5):
            break
    return sample
