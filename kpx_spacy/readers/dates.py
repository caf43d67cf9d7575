"""Dates in the notations that tables and exports use."""

import datetime
import re
from functools import lru_cache

# The year, then the month, day, hour, minute and second, as far as they are given.
type Date = tuple[int, ...]

# English, German, French, Italian, Spanish, Portuguese and Dutch, without accents too.
_MONTHS = (
    "jan january januar jänner janv janvier gen gennaio ene enero janeiro januari",
    "feb february februar févr février fevrier febbraio febrero fev fevereiro februari",
    "mar march mär mrz märz maerz mars marzo março mrt maart",
    "apr april avr avril aprile abr abril",
    "may mai mag maggio mayo maio mei",
    "jun june juni juin giu giugno junio junho",
    "jul july juli juil juillet lug luglio julio julho",
    "aug august août aout ago agosto augustus",
    "sep sept september septembre set settembre septiembre setembro",
    "oct october okt oktober octobre ott ottobre octubre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre decembre dic dicembre diciembre dezembro",
)
_MONTH_NUMBERS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_LONGEST = 80
_TIME = re.compile(
    r"[t ,]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s?(?:([ap])\.?\s?m\b\.?)?(?:\s?[-+][\d:]+|z\b)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年년] ?(\d\d?)(?:[-/.月월] ?(\d\d?))?)?[.年月日년월일]?")
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(\d\d)(?:t\d+z?)?")
_UNIX_TIME = re.compile(r"1[0-8]\d{8}(?:\d{3})?")  # seconds or milliseconds, from 2001 to 2030
_YEAR_LAST = re.compile(r"(?:(\d\d?)([-/.]) ?)?(\d\d?)[-/.] ?(\d{4})")
_WEEKDAY_OR_ZONE = re.compile(r"^[^\W\d]+\.?, |^(?:mon|tue|wed|thu|fri|sat|sun)\w* | (?:utc|gmt)$")


def parse_date(text: str) -> Date | None:
    """What is certain of a date: of 01/03/2021 only the year. None for what is no date."""
    found = readings(text)
    if len(found) == 2:
        return found[0][:1]
    return found[0] if found else None


@lru_cache(4096)
def readings(text: str) -> tuple[Date, ...]:
    """Each date that the text may mean. Of two, the first takes the day to precede the month."""
    if len(text) > _LONGEST:
        return ()
    if _UNIX_TIME.fullmatch(text):
        return (datetime.datetime.fromtimestamp(int(text[:10]), datetime.UTC).timetuple()[:6],)
    text, time = _split_time(text.strip().lower())
    dates = _days(_WEEKDAY_OR_ZONE.sub("", text).strip())
    return tuple(dict.fromkeys(d + time if len(d) == 3 else d for d in dates if _exists(d)))


def iso_date(date: Date) -> str:
    return "-".join(f"{part:02}" for part in date[:3])


def _split_time(text: str) -> tuple[str, Date]:
    time = _TIME.search(text)
    if not time:
        return text, ()
    hour, *rest = _numbers(*time.group(1, 2, 3))
    if time[4]:
        hour = hour % 12 + (12 if time[4] == "p" else 0)
    return text[: time.start()] + text[time.end() :], (hour, *rest)


def _days(text: str) -> list[Date]:
    if date := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return [_numbers(*date.groups())]
    if date := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = date.groups()
        day_first = _numbers(year, second, first)
        return [day_first] if mark in (None, ".") else [day_first, _numbers(year, first, second)]
    months = [_MONTH_NUMBERS[w] for w in re.findall(r"[^\W\d]+", text) if w in _MONTH_NUMBERS]
    numbers = sorted(re.findall(r"\d+", text), key=len, reverse=True)
    if len(months) == 1 and [len(number) for number in numbers] in ([4], [4, 1], [4, 2]):
        return [(int(numbers[0]), months[0], *_numbers(*numbers[1:]))]
    return []


def _numbers(*parts: str | None) -> Date:
    return tuple(int(part) for part in parts if part)


def _exists(date: Date) -> bool:
    try:
        datetime.date(*(*date, 1, 1)[:3])
    except ValueError:
        return False
    return True
