"""Choosing documents by their metadata, as in `--where year=2001..2009`."""

import operator
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.text.documents import Document
from kpx_spacy.text.spelling import folded

_CONDITION = re.compile(r"([^=!<>]+)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[t ](\d\d):(\d\d)(?::(\d\d))?.*)?)?)?")
_OTHER_DATES = (
    re.compile(r"(?P<y>\d{4})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)"),
    re.compile(r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})"),
)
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
    return next(found, document.id if name == "id" else None)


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
            # A value may hold commas itself, as in "Smith, John".
            alternatives = [self.wanted, *filter(None, map(str.strip, self.wanted.split(",")))]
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
        if pair := _comparable(value, wanted):
            return pair[0] == pair[1]
        return value == wanted

    def _is_in_order(self, value: str, relation: str, bound: str) -> bool:
        # Beside a year, a spreadsheet's day number would pass for a very late date.
        is_day_number = "date" in _fold(self.name) and value.isdigit() and len(value) > len(bound)
        if not is_day_number and (pair := _comparable(value, bound)):
            return _ORDERS[relation](*pair)
        if value in _MISSING or _fold(self.name) in _PATH_FIELDS:
            return False
        raise KpxError(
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


def _as_iso(text: str) -> str:
    """Rewrites 2001/9/30 and 30.9.2001. Nobody can tell what 1/2/2001 means."""
    for pattern in _OTHER_DATES:
        if date := pattern.match(text):
            return f"{date['y']}-{date['m']:0>2}-{date['d']:0>2}{text[date.end() :]}"
    return text


def _is_ordered(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text) or _DATE.fullmatch(_as_iso(text)))


def _comparable(value: str, bound: str) -> tuple[Any, Any] | None:
    """Both as numbers, or as dates cut to the bound's precision: 2009-12-31 is in 2009."""
    if _NUMBER.fullmatch(value) and _NUMBER.fullmatch(bound):
        return Decimal(value), Decimal(bound)
    date, bound_date = _DATE.fullmatch(_as_iso(value)), _DATE.fullmatch(_as_iso(bound))
    if not date or not bound_date:
        return None
    parts = tuple(filter(None, bound_date.groups()))
    first_moment = ("", "01", "01", "00", "00", "00")
    filled = tuple(part or first for part, first in zip(date.groups(), first_moment, strict=True))
    return filled[: len(parts)], parts


def _listing(values: Iterable[str]) -> str:
    ordered = sorted(value if len(value) <= 60 else f"{value[:60]}…" for value in values)
    more = ", and more" if len(ordered) > _MAX_LISTED else ""
    return ", ".join(ordered[:_MAX_LISTED]) + more
