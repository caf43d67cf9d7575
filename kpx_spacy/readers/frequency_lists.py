"""Frequency lists, as AntConc and Sketch Engine export them, or as two plain columns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.frequency_layout import Layout, find_layout, stated_size
from kpx_spacy.readers.numbers import is_number, parse_count, parse_decimal
from kpx_spacy.readers.reader import PathLike
from kpx_spacy.readers.rows import (
    Row,
    choose_delimiter,
    delimited_rows,
    sheets,
)
from kpx_spacy.readers.source import SPREADSHEET_SUFFIXES, BrokenFile, Source, take_sample

_NO_LIST = "not a frequency list, with a column of words and one of their counts"
_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".tab", ".freq", ".lst", ".num", *SPREADSHEET_SUFFIXES)
_TOTAL = re.compile(r"((grand )?total|sum|summe|gesamt|insgesamt|somme)?:?", re.IGNORECASE)
_SPACED_ENTRY = re.compile(r"(\S.{0,200}?) +(\d[\d.,]*)|(\d+) +(\S.{0,200})")


@dataclass(frozen=True)
class FrequencyList:
    """Counts of words and phrases as they are written, in a corpus of `total` words."""

    counts: Mapping[str, float]  # NaN where it cannot be known
    total: int
    ranges: Mapping[str, float] | None = None
    compounds: frozenset[str] = frozenset()  # entries with a word of several tokens


def is_frequency_list(path: PathLike, *, encoding: str | None = None) -> bool:
    """Whether a path is a frequency list, and not a corpus."""
    try:
        with single_file(path, _NO_LIST, encoding) as source:
            return _open_list(source) is not None
    except KpxError:
        return False  # reading it as a corpus will name the fault


def read_frequency_list(path: PathLike, *, encoding: str | None = None) -> FrequencyList:
    with single_file(path, _NO_LIST, encoding) as source:
        if (opened := _open_list(source)) is None:
            raise BrokenFile(_NO_LIST)
        return _read(source, *opened)


def _open_list(source: Source) -> tuple[Layout, Iterator[Row]] | None:
    for rows in _ways_to_split(source) if source.suffix in _SUFFIXES else ():
        sample = take_sample(rows)
        if layout := find_layout(sample):
            return layout, chain(sample, rows)
    return None


def _ways_to_split(source: Source) -> Iterator[Iterator[Row]]:
    if source.suffix in SPREADSHEET_SUFFIXES:
        yield from map(iter, sheets(source).values())
        return
    yield delimited_rows(source.lines(), choose_delimiter(source, _fit))
    yield _spaced_rows(source)


def _fit(rows: list[Row]) -> tuple[float, ...]:
    layout = find_layout(rows)
    if layout is None:
        return ()
    entries = rows[layout.start :]
    return layout.is_labelled, sum(map(layout.fits, entries)), -sum(len(r.cells) for r in entries)


def _spaced_rows(source: Source) -> Iterator[Row]:
    """Lines such as "red tape 12", or "12 red tape" as `uniq -c` writes them."""
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        found = None if line.startswith("#") and ":" in line else _SPACED_ENTRY.fullmatch(line)
        if line:
            yield Row(number, list(filter(None, found.groups())) if found else [line])


def _read(source: Source, layout: Layout, rows: Iterator[Row]) -> FrequencyList:
    size = stated_size(list(islice(rows, layout.start)))
    counts: dict[str, int] = {}
    ranges: dict[str, int] = {}
    rates: list[tuple[int, str]] = []
    for row, following in pairwise(chain(rows, [Row(0, [])])):
        count = _count(row, layout.count, max(layout.entry, layout.count))
        entry = " ".join(row.cells[layout.entry].split())
        if not following.cells and not following.fault and _is_total(entry, count, counts):
            # A spreadsheet's sum of the column includes the phrases, and is no corpus size.
            size = size or (count if count > sum(counts.values()) else None)
            break
        source.require_decoded(entry, row.line)
        if not entry or not count:
            continue
        # A word may have a row for each part of speech.
        counts[entry] = counts.get(entry, 0) + count
        if layout.range is not None:
            ranges[entry] = max(ranges.get(entry, 0), _count(row, layout.range, layout.range))
        if layout.relative is not None and is_number(
            rate := "".join(row.cells[layout.relative :][:1])
        ):
            rates.append((count, rate))
    n_words = sum(count for entry, count in counts.items() if " " not in entry)
    total = max(size or _implied_size(rates, layout.relative_base, n_words), n_words)
    if not total:
        raise BrokenFile(
            "the list has no single words and does not state its corpus's size; "
            'add a first line such as "#Word Tokens: 1000000"'
        )
    return FrequencyList(counts, total, ranges or None)


def _is_total(entry: str, count: int, counts: dict[str, int]) -> bool:
    return bool(_TOTAL.fullmatch(entry)) and len(counts) > 1 and count >= sum(counts.values())


def _count(row: Row, column: int, last_column: int) -> int:
    if len(row.cells) <= last_column:
        raise BrokenFile(row.fault or "the row lacks a word or its count", row.line)
    count = parse_count(row.cells[column])
    if count is None:
        cell = row.cells[column]
        raise BrokenFile(f"{cell!r} is not a whole number; the list needs raw counts", row.line)
    return count


def _implied_size(rates: list[tuple[int, str]], base: int | None, n_words: int) -> int:
    """The size that the most frequent entry's relative frequency implies, or 0."""
    if not rates:
        return 0
    count, cell = max(rates)
    rate, last_digit = parse_decimal(cell, [cell for _, cell in rates])
    if not rate:
        return 0
    if base is None:
        # The smallest usual unit under which the corpus is large enough to hold the list.
        base = next((b for b in (1, 100) if count / rate * b >= 0.99 * n_words > 0), 1_000_000)
    is_complete = n_words and abs(count / n_words * base - rate) <= last_digit / 2
    return n_words if is_complete else round(count / rate * base)
