"""Numbers in frequency lists, with any region's separators."""

import re
from collections.abc import Sequence
from decimal import Decimal

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*")
_WHOLE = re.compile(r"(.+?)(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"\d([.,]\d+)?[eE]\+\d\d?")
_NUMBER = re.compile(r"\d+(?:[.,'’\s]\d+)*(?:[eE][-+]?\d+)?\s*%?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def parse_count(cell: str) -> int | None:
    """A count has no fraction, so 1.234 and 1,234 both mean 1234."""
    if cell.isdecimal():
        return int(cell)
    if _EXPONENT.fullmatch(cell):  # as spreadsheets shorten large numbers
        return round(float(cell.replace(",", ".")))
    whole = _WHOLE.fullmatch(cell.strip())
    if whole and (whole[1].isdecimal() or _GROUPED.fullmatch(whole[1])):
        return int(re.sub(r"\D", "", whole[1]))
    return None


def parse_decimal(cell: str, column: Sequence[str]) -> tuple[float, float]:
    """A number and the unit of its last digit. The rest of its column says what 1,234 means."""
    mark = _decimal_mark([value.strip(" %") for value in column])
    digits = re.sub(rf"[^\deE+{mark}-]", "", cell)
    whole, _, fraction = digits.rpartition(mark) if mark and mark in digits else (digits, "", "")
    number = Decimal(f"{whole.replace(mark, '')}.{fraction}".rstrip("."))
    return float(number), 10.0 ** int(number.as_tuple().exponent)


def _decimal_mark(column: list[str]) -> str:
    for value in column:
        marks = re.findall(r"[.,]", value)
        if marks and not _GROUPED.fullmatch(value):
            return marks[-1]
    # A fixed number of decimals shows in every row; thousands only in the large ones.
    return next((mark for mark in ".," if all(value.count(mark) == 1 for value in column)), "")
