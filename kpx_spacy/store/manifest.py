"""A store's manifest: its format, which files of the folder are ours, and the latest run."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.files import written_whole
from kpx_spacy.store.layout import DECISIONS, DOCUMENTS, LOCK, MANIFEST, STORE, TOKENS

FORMAT_VERSION = 1
_SET_ASIDE = re.compile(r"-(edited|earlier)-\d+")


def read_manifest(out: Path) -> dict[str, Any]:
    if (manifest := manifest_if_ours(out)) is None:
        if lost_its_manifest(out):
            raise KpxError(f"The store in {out} is damaged. Run `kpx rank` again: it mends it.")
        reason = f"{out / STORE} is not ours" if (out / STORE).exists() else "run it first"
        raise KpxError(f"{out} holds no store that `kpx rank` wrote: {reason}.")
    if manifest["kpx_format"] > FORMAT_VERSION:
        raise KpxError(f"A later kpx_spacy wrote the store in {out}. Upgrade to open it.")
    return manifest


def result_files(folder: Path) -> set[Path]:
    """What runs have left in a folder: the store, decisions, outputs and those set aside."""
    if (manifest := manifest_if_ours(folder)) is None:
        return set()
    names = {STORE, DECISIONS, *manifest["outputs"]}
    return {path for path in folder.iterdir() if _SET_ASIDE.sub("", path.name) in names}


def manifest_if_ours(out: Path) -> dict[str, Any] | None:
    return _manifest_in(out / STORE)


def holds_manifest(folder: Path) -> bool:
    """Whether a folder is a store, under whatever name."""
    return _manifest_in(folder) is not None


def _manifest_in(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except OSError, ValueError:
        return None
    return manifest if isinstance(manifest, dict) and "kpx_format" in manifest else None


def lost_its_manifest(out: Path) -> bool:
    has_our_files = all((out / STORE / name).exists() for name in (LOCK, TOKENS, DOCUMENTS))
    return has_our_files and manifest_if_ours(out) is None


def first_manifest(out: Path, outputs: Sequence[str] = ()) -> dict[str, Any]:
    # Such as the corpus's own texts, which a reader must not take for results.
    others = {_SET_ASIDE.sub("", path.name) for path in out.glob("[!.]*")}
    others -= {STORE, DECISIONS, *outputs}
    return {
        "kpx_format": FORMAT_VERSION,
        "outputs": {name: [] for name in outputs},
        "run": None,
        "shares_folder": bool(others),
    }


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    with written_whole(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
