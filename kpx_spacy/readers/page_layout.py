"""From the lines of printed pages to paragraphs, without running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

# Shares of the page's height. A whole sentence must lie further out to be a running head.
_MARGIN, _NARROW_MARGIN = 0.2, 0.07
_MARGIN_LINES = 4
_SAME_SIZE = 1.15
_BULLETS = "•◦▪■●‣\uf0b7"
_ROMAN = r"(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"\W*(?:(?:page|seite|página|pagina|p\.|s\.) ?)?(?:\d{{1,4}}|{_ROMAN})"
    r"(?: ?(?:of|von|de|di|sur|/) ?\d{1,4})?\W*",
    re.IGNORECASE,
)
_OUTER_NUMBER = re.compile(r"^\d{1,4}\b|\b\d{1,4}$")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5} ?(?:\d{1,4}|[ivx]{1,6})$")


class Line(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    top: float
    place: float  # from 0 at the foot of the page to 1 at its head

    @property
    def height(self) -> float:
        return self.top - self.bottom


def running_text(pages: list[list[Line]], counts: Counter[str]) -> str:
    furniture = _furniture(pages)
    counts["page headers and footers"] += len(furniture)
    lines = [line for n, page in enumerate(pages) for line in page if (n, line) not in furniture]
    body = [line for line in lines if not _CONTENTS_ENTRY.search(line.text[-30:])]
    counts["lines of a table of contents"] += len(lines) - len(body)
    # Only a sentence's own lines are sure to show the spacing within a paragraph.
    steps = [
        (line.bottom - following.bottom) / line.height
        for line, following in pairwise(body)
        if following.text[0].islower() and 0 < line.height < 2 * (line.bottom - following.bottom)
    ]
    spacing = min(median_low(steps or [1.2]), 2.5)
    pieces = (line.text + _gap(line, following, spacing) for line, following in pairwise(body))
    return "".join([*pieces, *(line.text for line in body[-1:])])


def _gap(line: Line, following: Line, spacing: float) -> str:
    """A line break within a paragraph, which may go on in the next column, or else a blank line."""
    if following.text[0].islower() or line.text.endswith("-"):
        return "\n"
    small, large = sorted([line.height, following.height])
    is_spaced = line.bottom - following.bottom > 1.25 * spacing * small
    # A paragraph has ended if the next word would easily have fitted into its line.
    width = following.right - following.left
    needed = (1.5 * len(following.text.split()[0]) + 4) * width / len(following.text)
    is_short = line.right - line.left + needed < width and line.left < following.left + needed
    is_other = large > _SAME_SIZE * small or following.text[0] in _BULLETS
    return "\n\n" if is_spaced or is_short or is_other else "\n"


def _furniture(pages: list[list[Line]]) -> set[tuple[int, Line]]:
    """What stands apart at a page's head or foot, and comes back or is a page number."""
    heights = Counter(round(line.height) for page in pages for line in page for _ in line.text)
    usual_height = max(heights, key=heights.__getitem__) + 0.5
    found = set()
    alike: defaultdict[object, set[tuple[int, Line]]] = defaultdict(set)
    in_step: defaultdict[object, set[tuple[int, Line]]] = defaultdict(set)
    for n, page in enumerate(pages):
        for line in _in_margins(page):
            place = round(line.place * 100)
            if line.height <= _SAME_SIZE * usual_height:
                if _PAGE_NUMBER.fullmatch(line.text):
                    found.add((n, line))
                # A head that names its section changes, but its number keeps step with the pages.
                for number in _OUTER_NUMBER.findall(line.text):
                    in_step[place, int(number) - n].add((n, line))
                alike[place, re.sub(r"\d+", "0", line.text)].add((n, line))
            else:  # Chapters' headings differ only in their numbers.
                alike[place, line.text].add((n, line))
    least = 2 if len(pages) <= 5 else 3
    repeated = (lines for lines in alike.values() if len(lines) >= least)
    return found.union(*repeated, *(lines for lines in in_step.values() if len(lines) >= 3))


def _in_margins(page: list[Line]) -> Iterator[Line]:
    downwards = sorted(page, key=lambda line: -line.top)
    for lines, edge in ((downwards, 1), (downwards[::-1], 0)):
        for n, (line, inner) in enumerate(pairwise(lines[: _MARGIN_LINES + 1]), 1):
            is_sentence = line.text.endswith((".", "?", "!"))
            if abs(line.place - edge) > (_NARROW_MARGIN if is_sentence else _MARGIN):
                break
            if max(line.bottom - inner.top, inner.bottom - line.top) > 0.6 * line.height:
                yield from lines[:n]
                break
    if len(page) == 1 and _PAGE_NUMBER.fullmatch(page[0].text):
        yield page[0]
