"""Knowing kpx's outputs wherever they were copied, so that none is taken for a text."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from kpx_spacy.store.layout import STORE
from kpx_spacy.store.manifest import holds_manifest, lost_its_manifest, manifest_if_ours

_HEAD_BYTES = 4096
_OUR_HEAD = re.compile(
    # A list or a table of the thesis, also as a spreadsheet saves it again.
    rb"\A\W{0,4}(ranking\W{1,3})?rank\W{1,3}phrase\W{1,3}score\W|\A\W{0,4}label\tformula\r?\n"
    rb"|\A\W{0,4}list\W{1,3}phrase\W{1,3}(forms|decision)\W"
    rb'|<meta name="generator" content="kpx[ _]'
    rb'|\A(\{"generator": "|(# global.columns = .*\n)?# generator = )kpx '
    rb'|\A\{"label": "[^"]*", "id": ".*", "pattern": '
)
# Our workbooks have a fixed date, and a last sheet of this name.
_OUR_WORKBOOK = {"docProps/core.xml": b">2000-01-01T00:00:00Z<", "xl/workbook.xml": b'"Methods"'}
_FINETUNING = ("finetuning.json", "kpx-unfinished")


def is_own_folder(folder: Path) -> bool:
    """Whether a folder was made for results or a model, and so holds no corpus."""
    if (manifest := manifest_if_ours(folder)) is not None:
        return not manifest.get("shares_folder")
    is_store = holds_manifest(folder) or (folder.name == STORE and lost_its_manifest(folder.parent))
    return is_store or any((folder / name).exists() for name in _FINETUNING)


def is_own_file(suffix: str, open_file: Callable[[], IO[bytes]]) -> bool:
    """Whether a file is a list, a report, an export or an output of `kpx annotate`."""
    try:
        with open_file() as file:
            if suffix == ".xlsx":
                with zipfile.ZipFile(file) as book:
                    parts = _OUR_WORKBOOK.items()
                    return all(mark in book.open(name).read(_HEAD_BYTES) for name, mark in parts)
            # Without its zeros, what Excel saves as UTF-16 reads like the rest.
            return bool(_OUR_HEAD.search(file.read(_HEAD_BYTES).replace(b"\0", b"")))
    except Exception:  # Its reader will say what is wrong with it.
        return False
