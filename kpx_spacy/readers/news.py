"""Articles as Nexis, Factiva and ProQuest export them: many to a file, between their records."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from kpx_spacy.readers.chats import Part
from kpx_spacy.readers.dates import iso_date, parse_date

_LONGEST_COVER = 2000  # Anything longer without a header is kept as text.


def _line(pattern: str) -> re.Pattern[str]:
    """With a literal line break first, a search is many times faster than with ^."""
    return re.compile(rf"\n[ \t\f\xa0]*+(?:{pattern})")


_END = r"[ \t\xa0]*+(?=\n)"
_WORDS = r"[\d,.]+ (?:words|Wörter|mots|palabras|parole|woorden)"
_COPYRIGHT = r"(?:©|\([Cc]\)|Copyright\b)"
_FIELD = re.compile(r"([A-Z][A-Za-z-]+(?: [a-z]+)?):\s*(.*)")
_LEXIS_FIELD = re.compile("(?:BYLINE|SECTION|LENGTH|SOURCE|AUTOR|RUBRIK|LÄNGE):")
_KEPT_FIELDS = {"byline": "author", "author": "author", "section": "section"}


class _Layout(NamedTuple):
    divider: re.Pattern[str]
    header_end: re.Pattern[str]
    footer: re.Pattern[str]
    source: int = 0  # the line that names the paper, counted from the date's


_NEXIS = _Layout(
    _line(rf"(?:End of Document|Ende des Dokuments|Fin du document){_END}"),
    _line(
        rf"(?:{_COPYRIGHT}|(?:Length|Section|Byline):)(?s:.{{0,1500}}?)\n[ \t]*Body{_END}"
        rf"|Length:\s{_WORDS}(?:\s+(?:Byline|Dateline|Highlight):.*)*"
    ),
    _line(rf"(?:Graphic|Classification){_END}|Load-Date:"),
    source=-1,
)
_LEXIS_NEXIS = _Layout(
    _line(rf"(?:\d+ of \d+ DOCUMENTS?|Dokument \d+ von \d+){_END}"),
    _line(
        rf"(?:LENGTH|LÄNGE): {_WORDS}"
        rf"(?:\s+(?:BYLINE|SECTION|DATELINE|HIGHLIGHT|AUTOR|RUBRIK):.*)*(?:\s+BODY:)?"
    ),
    _line(r"(?:LOAD-DATE|LANGUAGE|SPRACHE|GRAPHIC|GRAFIK|PUBLICATION-TYPE|URL):|UPDATE: \d+\."),
    source=-1,
)
_FACTIVA = _Layout(
    _line(rf"(?:AN\s+)?Do[ck]umento? [A-Za-z0-9]{{20,26}}{_END}"),
    _line(rf"(?:WC\s+)?{_WORDS}{_END}(?s:.{{0,600}}?)\n(?:CY\s+)?{_COPYRIGHT}.*(?:\s+LP\s)?"),
    _line(r"(?:CO|IN|NS|RE|IPD|PUB)(?:\t|\n)"),
    source=1,
)
_PROQUEST = _Layout(
    _line(rf"Document \d+ of \d+{_END}"),
    _line("Full text:"),
    _line(r"(?:Subject|Location|People|Credit|Title|Publication title|Company / organization):"),
)
_NEXIS_COPIED = _NEXIS._replace(divider=_line("Load-Date:.*"))
_LAYOUTS = (_NEXIS, _NEXIS_COPIED, _LEXIS_NEXIS, _FACTIVA, _PROQUEST)


def news_articles(text: str, counts: Counter[str]) -> list[Part] | None:
    """Each article under its headline, with what its header says. None for any other text."""
    if "\n" not in text:
        return None
    text = f"\n{text}\n"
    for layout in _LAYOUTS:
        if layout.divider.search(text) and layout.header_end.search(text):
            pieces = layout.divider.split(text)
            parts = []
            for number, piece in enumerate(pieces, 1):
                if header_end := layout.header_end.search(piece):
                    counts["news databases' headers and footers"] += 1
                    parts.append(_article(piece, header_end.end(), layout))
                elif 1 < number < len(pieces) or len(piece) > _LONGEST_COVER:
                    parts.append((piece, {}))
                else:
                    counts["cover pages"] += bool(piece.strip())
            return parts
    return None


def _article(piece: str, start: int, layout: _Layout) -> Part:
    body = layout.footer.split(piece[start:] + "\n", maxsplit=1)[0]
    lines = [" ".join(line.split()) for line in piece[:start].splitlines() if line.strip()]
    if layout is _FACTIVA:  # which can put a code of two letters before each field
        body = re.sub(r"\nTD(?:\t|\n)", "\n", body)
        if "\nHD" in piece[:start]:
            lines = list(filter(None, (re.sub(r"^[A-Z]{2}\b ?", "", line) for line in lines)))
    fields = {found[1].lower(): found[2] for found in map(_FIELD.fullmatch, lines) if found}
    meta = {_KEPT_FIELDS[name]: value for name, value in fields.items() if name in _KEPT_FIELDS}
    # The last, since a cover page with dates of its own may come first.
    dated = [i for i, line in enumerate(lines) if _is_date_line(line)]
    written = lines[dated[-1]] if dated else _value_of("Publication date", piece)
    if date := parse_date(written):
        meta |= {"date": iso_date(date), "year": str(date[0])}
    meta["title"] = _headline(lines, dated[-1] if dated else None, layout)
    if dated and layout.source:
        meta["source"] = _at(lines, dated[-1] + layout.source)
    else:
        meta["source"] = _value_of("Publication title", piece)
    return f"{meta['title']}\n\n{body.strip()}", {k: value for k, value in meta.items() if value}


def _is_date_line(line: str) -> bool:
    is_other = _FIELD.fullmatch(line) or re.match(_COPYRIGHT, line) or len(line.split()) > 8
    return not is_other and len(parse_date(line) or ()) >= 2


def _headline(lines: list[str], date: int | None, layout: _Layout) -> str:
    if date is None:
        return lines[0]
    if layout is _FACTIVA:  # above the byline and the length, and perhaps below a section
        above = [line for line in lines[: max(date - 1, 1)] if not re.match("(By|Von|Par) ", line)]
        return max(above, key=len, default="")
    if layout is _LEXIS_NEXIS:  # It may be wrapped, and follow the edition.
        below = takewhile(lambda line: not _LEXIS_FIELD.match(line), lines[date + 1 :])
        kept = (line for line in below if not re.search(r"\bEdition\b", line))
        return " ".join(kept).removeprefix("HEADLINE: ")
    return _at(lines, date - 2) or lines[0]


def _at(lines: list[str], index: int) -> str:
    return lines[index] if 0 <= index < len(lines) else ""


def _value_of(field: str, piece: str) -> str:
    found = re.search(rf"\n{field}:(.*)", piece)
    return found[1].strip() if found else ""
