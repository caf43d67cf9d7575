"""The error that users are meant to read."""

from collections.abc import Collection
from numbers import Integral


class KpxError(ValueError):
    """Bad input or settings. Commands print the message without a traceback."""


class UnfitHead(KpxError):
    """No trained head reads the encoder that was chosen."""


def check_choice(setting: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of a setting's choices."""
    if value not in choices:
        raise KpxError(f"Unknown {setting} {value!r}. Choose one of: {', '.join(choices)}.")


def check_range(setting: str, value: int, lowest: int, highest: int | None = None) -> None:
    """Refuse anything but a whole number in a setting's range."""
    if not isinstance(value, Integral):
        raise KpxError(f"{setting} must be a whole number, not {value!r}.")
    if value < lowest or (highest is not None and value > highest):
        allowed = f"at least {lowest}" if highest is None else f"from {lowest} to {highest}"
        raise KpxError(f"{setting} must be {allowed}, not {value}.")


def check_probability(setting: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise KpxError(f"{setting} is a probability from 0 to 1, not {value}.")
