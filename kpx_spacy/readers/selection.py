"""Choosing documents by their metadata, as in `--where year=2001..2009`."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import product
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.dates import Date, parse_date, readings
from kpx_spacy.text.documents import Document
from kpx_spacy.text.spelling import folded

_CONDITION = re.compile(r"([^=!<>]+)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_DATE_FIELD = re.compile(r"dat(e|um|a$)|fecha|time|created|published|^day$")
_LOOKS_LIKE_A_DATE = re.compile(r"\d\d?([-/.])\w{1,3}\1\d\d\b")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# What tables hold in place of a missing number or date.
_MISSING = {"", "-", "?", "na", "n/a", "nan", "none", "null", "unknown", "n.d."}
_PATH_FIELDS = ("file", "folder")
_MAX_LISTED = 30


def field_value(document: Document, name: str) -> str | None:
    """A document's value for a field whose name is given in any case. `id` is a field too."""
    if name in document.meta:
        return document.meta[name]
    name = _fold(name)
    found = (value for key, value in document.meta.items() if _fold(key) == name)
    if (value := next(found, None)) is None and name == "year":
        return _year(document)
    return document.id if value is None and name == "id" else value


def _year(document: Document) -> str | None:
    """That of its date. A date that cannot be read is given whole, and so passes for no year."""
    written = field_value(document, "date")
    others = (value for key, value in document.meta.items() if _DATE_FIELD.search(_fold(key)))
    dates = filter(None, map(parse_date, [written] if written else others))
    return next((str(date[0]) for date in dates), written)


class _Condition:
    def __init__(self, text: str) -> None:
        parts = _CONDITION.fullmatch(text.strip())
        if not parts or not parts[3].strip():
            raise KpxError(
                f"Cannot read the condition {text!r}. "
                "Write it like party=Labour, party!=Labour, year=2001..2009 or 'year>=2001'."
            )
        self.text, self.name = text, parts[1].strip()
        self.relation, self.wanted = parts[2], _fold(parts[3])
        self._holds_dates = bool(_DATE_FIELD.search(_fold(self.name)))
        self.n_matches = 0
        self.seen: set[str] = set()
        if self.relation in _ORDERS and not _is_ordered(self.wanted):
            raise KpxError(
                f"The condition {text!r} needs a number, or a date such as 2001-09-30, "
                f"after {self.relation}."
            )

    def holds(self, document: Document) -> bool:
        value = field_value(document, self.name)
        if value is not None and len(self.seen) <= _MAX_LISTED:
            self.seen.add(value)
        own = _fold(value or "")
        if self.relation in _ORDERS:
            result = self._is_in_order(own, self.relation, self.wanted)
        else:
            # A value may hold commas itself, as in "Smith, John" or "May 2, 2021".
            listed = [] if _is_one_date(self.wanted) else self.wanted.split(",")
            alternatives = [self.wanted, *filter(None, map(str.strip, listed))]
            values = {own, *own.split("|")}
            found = any(self._equals(v, wanted) for wanted in alternatives for v in values)
            result = found != (self.relation == "!=")
        self.n_matches += result
        return result

    def _equals(self, value: str, wanted: str) -> bool:
        if _fold(self.name) in _PATH_FIELDS:
            folder = wanted.replace("\\", "/").removeprefix("./").rstrip("/")
            if f"{value}/".startswith(f"{folder}/"):
                return True
        low, dots, high = (part.strip() for part in wanted.partition(".."))
        bounds = [(relation, end) for relation, end in ((">=", low), ("<=", high)) if end]
        if dots and bounds and all(_is_ordered(end) for _, end in bounds):
            return all(self._is_in_order(value, relation, end) for relation, end in bounds)
        if value == wanted:
            return True
        if (outcome := self._compare(value, operator.eq, wanted)) is not None:
            return outcome
        # A date that cannot be read must not pass for another day.
        is_date = self._holds_dates and re.search(r"\d", value) and "|" not in value
        is_name = _fold(self.name) in (*_PATH_FIELDS, "id")
        if readings(wanted) and not is_name and (is_date or _LOOKS_LIKE_A_DATE.match(value)):
            raise self._unclear(value)
        return False

    def _is_in_order(self, value: str, relation: str, bound: str) -> bool:
        if (outcome := self._compare(value, _ORDERS[relation], bound)) is not None:
            return outcome
        if value in _MISSING or _fold(self.name) in _PATH_FIELDS:
            return False
        raise self._unclear(value)

    def _compare(self, value: str, test: Callable[[Any, Any], bool], bound: str) -> bool | None:
        """As numbers or as dates. None if they are neither."""
        are_numbers = _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound)
        dates, bounds = readings(value), readings(bound)
        if dates and bounds and (self._holds_dates or not are_numbers):
            pairs = zip(dates, bounds, strict=True) if len(dates) == len(bounds) else None
            outcomes = {test(_cut(date, to), to) for date, to in pairs or product(dates, bounds)}
            if len(outcomes) > 1:  # 01/03/2021 is in 2021 either way, but in which month?
                raise self._unclear(value)
            return outcomes.pop()
        # Beside a year, a spreadsheet's day number would pass for a very late date.
        is_day_number = self._holds_dates and bounds and value.isdigit() and len(value) > 4
        return test(Decimal(value), Decimal(bound)) if are_numbers and not is_day_number else None

    def _unclear(self, value: str) -> KpxError:
        return KpxError(
            f"Cannot test {self.text!r} on a document whose {self.name} is {value!r}. "
            "Write numbers like 1234.5 and dates like 2001-09-30."
        )


class Selection:
    """Conditions on metadata that must all hold. It remembers what it saw, to explain a failure."""

    def __init__(self, conditions: Iterable[_Condition] = ()) -> None:
        self._conditions = list(conditions)
        self._fields: dict[str, None] = {"id": None}
        self.n_matches = 0

    @classmethod
    def parse(cls, conditions: str | Iterable[str] | None) -> Selection:
        texts = [conditions] if isinstance(conditions, str) else conditions or ()
        return cls(map(_Condition, texts))

    def __bool__(self) -> bool:
        return bool(self._conditions)

    def __str__(self) -> str:
        return " and ".join(condition.text for condition in self._conditions)

    def matches(self, document: Document) -> bool:
        if len(self._fields) <= _MAX_LISTED:
            self._fields |= dict.fromkeys(document.meta)
        # Every condition sees every document, so that `select` can say which one fails.
        results = [condition.holds(document) for condition in self._conditions]
        self.n_matches += all(results)
        return all(results)

    def select(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Those that match. At their end it raises if a field never occurred or none did."""
        yield from filter(self.matches, documents)
        for condition in self._conditions:
            if not condition.seen:
                raise KpxError(
                    f"No document has a field {condition.name!r}. "
                    f"The fields are: {_listing(self._fields)}."
                )
        if self._conditions and not self.n_matches:
            failed = [c for c in self._conditions if not c.n_matches] or self._conditions
            values = (f"Values of {c.name}: {_listing(c.seen)}." for c in failed)
            raise KpxError(f"No document has {self}. {' '.join(dict.fromkeys(values))}")


def _fold(text: str) -> str:
    return folded(text).strip()


def _is_ordered(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or len(readings(text)) == 1


def _is_one_date(text: str) -> bool:
    return len(parse_date(text) or ()) >= 3


def _cut(date: Date, bound: Date) -> Date:
    """To the bound's precision: 2009-12-31 is in 2009."""
    first_moment = (1, 1, 1, 0, 0, 0)
    return (date + first_moment[len(date) :])[: len(bound)]


def _listing(values: Iterable[str]) -> str:
    ordered = sorted(value if len(value) <= 60 else f"{value[:60]}…" for value in values)
    more = ", and more" if len(ordered) > _MAX_LISTED else ""
    return ", ".join(ordered[:_MAX_LISTED]) + more
