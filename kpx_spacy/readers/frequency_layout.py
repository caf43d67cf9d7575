"""Where a frequency list's entries start, and what its columns hold."""

import re
from dataclasses import dataclass, replace
from statistics import fmean

from kpx_spacy.readers.numbers import is_number, parse_count
from kpx_spacy.readers.records import field_key, names_text
from kpx_spacy.readers.rows import Row

_ENTRY = re.compile(
    r"item|type|word(form)?s?|token|ngram|phrase|cluster|term|form|lc|wort(form)?|mot|forme"
)
_LEMMA = re.compile(r"lemma|lemme|headword")
_COUNT = re.compile(
    r"(abs(olute)?|raw)?(freq(uency|uenz)?|frq|fréquence|count|häufigkeit|anzahl)(count|focus)?"
    r"|occurrences|hits"
)
_LETTER_FOR_COUNT = re.compile(r"f|n")  # beside a frequency, N is the rank
_RANGE = re.compile(r"range|docf|doc(ument)?freq(uency)?|documents|texts")
_RELATIVE = re.compile(r"(norm|rel(ative)?)freq(uency)?|(freq(uency)?)?(per|pro).+|ipm|[fw]?pmw?")
_STATED_SIZE = re.compile(
    r"[#\s]*(?:total\s+(?:no\.\s+of\s+)?)?(?:(?:word|n-gram)\s+tokens|tokens|corpus\s+size|words)"
    r"\s*[:=\t]\s*(\d[\d.,'’ \xa0]*)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\s\S*\w[.!?]\s*$|\w[。！？]")
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    start: int  # the number of rows above the entries
    entry: int
    count: int
    range: int | None = None
    relative: int | None = None
    relative_base: int | None = None  # a million for "per million"; None if the header is silent
    is_labelled: bool = False

    def fits(self, row: Row) -> bool:
        return len(row.cells) > max(self.entry, self.count) and is_number(row.cells[self.count])


def find_layout(rows: list[Row]) -> Layout | None:
    """The layout that most of the first rows fit, if there is one."""
    layout = _from_header(rows) or _from_values(rows)
    entries = rows[layout.start :] if layout else []
    if not layout or not entries or fmean(map(layout.fits, entries)) <= 0.5:
        return None
    # A table of texts may have a column of numbers too.
    longest = 12 if layout.is_labelled else 4
    prose = [any(_is_prose(cell, longest) for cell in row.cells) for row in entries]
    return layout if fmean(prose) < 0.5 else None


def _is_prose(cell: str, longest_phrase: int) -> bool:
    return len(cell.split()) > longest_phrase or len(cell) > 200 or bool(_SENTENCE.search(cell))


def stated_size(title_rows: list[Row]) -> int | None:
    """The corpus size in a line such as "#Word Tokens: 1000"."""
    for row in title_rows:
        for line in ("\t".join(row.cells), ",".join(row.cells)):
            if found := _STATED_SIZE.fullmatch(line.rstrip("\t, ")):
                return parse_count(found[1])
    return None


def _from_header(rows: list[Row]) -> Layout | None:
    for i, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        keys = [field_key(cell[:100]) for cell in row.cells]
        text = next((j for j, key in enumerate(keys) if names_text(key, None)), None)
        entry = _column(keys, _ENTRY, _LEMMA) if text is None else text
        count = _column(keys, _COUNT, _LETTER_FOR_COUNT)
        if entry is None or count is None:
            continue
        percent = next((j for j, cell in enumerate(row.cells) if "%" in cell), None)
        relative = _column(keys, _RELATIVE)
        if relative is None and percent == count + 1:
            relative = percent
        base = None if relative is None else _base(row.cells[relative], keys[entry])
        return Layout(i + 1, entry, count, _column(keys, _RANGE), relative, base, text is None)
    return None


def _column(keys: list[str], *patterns: re.Pattern[str]) -> int | None:
    return next((i for p in patterns for i, key in enumerate(keys) if p.fullmatch(key)), None)


def _base(label: str, entry_key: str) -> int | None:
    key = field_key(label)
    if "%" in label or "cent" in key:
        return 100
    if number := re.search(r"(10+)(k?)", key):
        return int(number[1]) * (1000 if number[2] else 1)
    if "thousand" in key:
        return 1000
    # AntConc's NormFreq and Sketch Engine's relative frequency are per million.
    is_per_million = "mil" in key or "pm" in key or key == "normfreq" or entry_key == "item"
    return 1_000_000 if is_per_million else None


def _from_values(rows: list[Row]) -> Layout | None:
    """Word and count in either order, or AntConc 3's rank, count, perhaps range, and word."""
    shapes = [_shape(row) for row in rows]
    shape = max(_SHAPES, key=shapes.count)
    if shape not in shapes:
        return None
    layout = _SHAPES[shape]
    start = next(
        i for i, row in enumerate(rows) if layout.fits(row) and not _is_title(row, shapes[i], shape)
    )
    above = [cell for row in rows[:start] for cell in row.cells]
    if start > _MAX_TITLE_ROWS or any(map(_heads_a_corpus, above)):
        return None
    counts = [parse_count(row.cells[layout.count]) for row in rows[start:] if layout.fits(row)]
    if len(counts) > 2 and counts == list(range(1, len(counts) + 1)):
        return None  # ranks or ids
    return replace(layout, start=start, is_labelled=stated_size(rows[:start]) is not None)


_SHAPES = {
    "wn": Layout(0, entry=0, count=1),
    "nw": Layout(0, entry=1, count=0),
    "nwn": Layout(0, entry=1, count=2),
    "nnw": Layout(0, entry=2, count=1),
    "nnww": Layout(0, entry=2, count=1),
    "nnnw": Layout(0, entry=3, count=1, range=2),
}


def _heads_a_corpus(cell: str) -> bool:
    return names_text(cell[:100], None) or field_key(cell[:100]) in ("id", "year")


def _shape(row: Row) -> str:
    return "".join("n" if is_number(cell) else "w" for cell in row.cells[: row.extent])


def _is_title(row: Row, shape: str, usual_shape: str) -> bool:
    first = row.cells[0].strip()
    if first.startswith(("# ", "#Word ", "#Total ", "#Search ")) or first.lower() == "corpus size":
        return True
    return len(shape) < len(usual_shape) - 1 or (len(first) > 1 and first.endswith(":"))
