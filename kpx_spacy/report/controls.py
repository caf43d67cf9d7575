"""Keeping the user's text from breaking a line or a column, or steering the terminal."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def without_controls(text: str, stand_in: str = " ", keep: str = "") -> str:
    return _CONTROLS.sub(lambda match: match[0] if match[0] in keep else stand_in, text)
