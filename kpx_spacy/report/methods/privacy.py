"""The user's paths, cut down to the file's name."""

import re
from pathlib import PureWindowsPath

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# From a root to the last separator. In a message, a colon and a space end the path.
_FOLDERS = re.compile(r"(?<![^\s='\"(])(?:[A-Za-z]:|~|\.\.)?[\\/](?=\S)(?:(?:(?!: ).)*[\\/])?")


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def file_name(name: str) -> str:
    """A model's name on the hub stays whole."""
    return name if _HUB_NAME.fullmatch(name) else PureWindowsPath(name).name
