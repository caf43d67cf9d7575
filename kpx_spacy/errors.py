"""The error that users are meant to read."""

from collections.abc import Collection


class KpxError(ValueError):
    """Bad input or settings. Commands print the message without a traceback."""


def check_choice(setting: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of a setting's choices."""
    if value not in choices:
        raise KpxError(f"Unknown {setting} {value!r}. Choose one of: {', '.join(choices)}.")
