"""What the page may ask. `Results` checks the values."""

from typing import Literal

from pydantic import BaseModel, Field

_MOST_ROWS = 1000


class _Question(BaseModel, extra="forbid"):
    pass


class _Phrase(_Question):
    phrase: str
    list_name: str | None = None
    rank: int | None = None


class _Search(_Phrase):
    by: str | None = None
    gap: int = 0
    any_order: bool = False
    where: list[str] = []
    background: bool = False


class Lines(_Search):
    sort: str | None = None
    sample: int | None = None
    offset: int = 0
    limit: int = Field(default=100, le=_MOST_ROWS)


class Collocates(_Search):
    window: int = 5
    side: str = "both"
    min_count: int | None = None
    measure: str = "log-dice"
    lemmas: bool = False
    top: int = Field(default=100, le=_MOST_ROWS)


class Table(_Phrase):
    field: str
    period: str | None = None


class Slots(_Phrase):
    pass


class _Seen(_Question):
    decision: str = ""
    note: str = ""


class _Change(_Question):
    list: str
    phrase: str
    decision: str | None = None
    note: str | None = None
    seen: _Seen = _Seen()


class Changes(_Question):
    changes: list[_Change] = []
    undone: Literal["restore", "forget"] | None = None


class Glossary(_Question):
    format: Literal["csv", "xlsx", "tbx", "jsonl"]
