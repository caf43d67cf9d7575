"""An output folder that is open for one run.

The manifest is replaced last, so a run that fails leaves the previous results as they were.
"""

import errno
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from kpx_spacy.errors import KpxError
from kpx_spacy.files import check_writable, file_hash, locked, remove_drafts, written_whole
from kpx_spacy.settings import LISTS
from kpx_spacy.store.layout import (
    DOCUMENTS,
    LOCK,
    MANIFEST,
    REPORT,
    RUNS,
    SCRATCH,
    STORE,
    TOKENS,
    run_folder,
    table_name,
)
from kpx_spacy.store.manifest import (
    first_manifest,
    lost_its_manifest,
    manifest_if_ours,
    read_manifest,
    write_manifest,
)

OUTPUTS = (*map(table_name, LISTS), REPORT)
_REASONS = {
    "edited": "was edited since it was written",
    "earlier": "has a list that this run does not make",
}
# DuckDB has only the system's words for it, and NumPy its own.
_FULL_DISK = re.compile(
    "|".join([*map(os.strerror, (errno.ENOSPC, errno.EDQUOT)), r"\d+ requested and \d+ written"])
)

log = logging.getLogger(__name__)


class Store:
    """An output folder that is open for writing. Get one from `open_store`."""

    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / STORE
        self.scratch = self.folder / SCRATCH
        self.resources = ExitStack()  # what must end with the run, such as its workers
        self._manifest = read_manifest(out)
        self._written_early: set[str] = set()

    def new_run_folder(self) -> Path:
        latest = self._manifest["run"]
        folder = run_folder(self.folder, str(int(latest["folder"]) + 1 if latest else 1))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def write_outputs(
        self, names: Sequence[str], writers: dict[str, Callable[[Path], None]]
    ) -> None:
        """Write those of `names` that have a writer, and set our earlier ones of the rest aside."""
        hashes = self._manifest["outputs"]
        # Nothing is moved into place until every file is written.
        with ExitStack() as moves:
            drafts = {name: moves.enter_context(written_whole(self.out / name)) for name in writers}
            for name, write in writers.items():
                write(drafts[name])
            present = [n for n in names if (self.out / n).exists() and (n in hashes or n in drafts)]
            old = {name: file_hash(self.out / name) for name in present}
            drops_a_list = any(name not in drafts for name in present)
            for name in present:
                if old[name] not in hashes.get(name, []):
                    self._set_aside(name, old.pop(name), "edited")
                elif name not in drafts or (name == REPORT and drops_a_list):
                    self._set_aside(name, old.pop(name), "earlier")
            for name in names:
                hashes.pop(name, None)
            for name, draft in drafts.items():
                # Until the move, either version may be the one on disk.
                hashes[name] = [file_hash(draft), *([old[name]] if name in old else [])]
            write_manifest(self.folder, self._manifest)

    def write_early(self, name: str, write: Callable[[Path], None]) -> None:
        """Write one output before its run ends, unless there are earlier results to protect."""
        if not self._manifest["run"]:
            self.write_outputs([name], {name: write})
            self._written_early.add(name)
            log.info("%s is ready to read.", self.out / name)

    def finish_run(self, run: dict[str, Any], writers: dict[str, Callable[[Path], None]]) -> None:
        """Write the outputs, make `run` the latest, and delete what only earlier runs needed."""
        left = [name for name in OUTPUTS if name not in self._written_early]
        self.write_outputs(left, {name: writers[name] for name in left if name in writers})
        self._manifest["run"] = run
        write_manifest(self.folder, self._manifest)
        needed = {name for name, _ in run["shards"] + run["background_shards"]}
        for path in [*self.folder.glob(f"{TOKENS}/*"), *self.folder.glob(f"{DOCUMENTS}/*")]:
            if path.stem not in needed and path.suffix.startswith((".parquet", ".repeats-")):
                path.unlink()
        for folder in self.folder.glob(f"{RUNS}/*"):
            if folder.name.isdigit() and folder.name != run["folder"]:
                shutil.rmtree(folder)

    def _set_aside(self, name: str, content_hash: str, why: str) -> None:
        path = self.out / name
        copies = (path.with_stem(f"{path.stem}-{why}-{number}") for number in count(1))
        free = next(c for c in copies if not c.exists() or file_hash(c) == content_hash)
        path.replace(free)
        log.warning("%s %s, and is kept as %s.", name, _REASONS[why], free.name)


@contextmanager
def open_store(out: Path, outputs: Sequence[str] = OUTPUTS) -> Iterator[Store]:
    """Create or reopen the store of an output folder, for one run at a time."""
    folder = out / STORE
    if out.exists() and not out.is_dir():
        raise KpxError(f"{out} is a file. Name a folder for the results.")
    for place in (out, folder):
        check_writable(place, is_folder=True)
    if lost_its_manifest(out):
        log.warning("%s is damaged, and is made again.", folder / MANIFEST)
        # Without their hashes, earlier outputs count as edited, and are kept.
        write_manifest(folder, first_manifest(out, outputs))
    is_new = not folder.exists()
    ours = {} if is_new else read_manifest(out)["outputs"]
    for name in outputs:
        if (out / name).exists() and name not in ours:
            raise KpxError(f"We did not write {out / name}. Move it, or name another folder.")
    with _explaining_a_full_disk(out):
        if is_new:
            _create(out)
        busy = f"Another run is writing to {out}. Wait, or name another folder."
        with locked(folder / LOCK, busy):
            store = Store(out)
            shutil.rmtree(store.scratch, ignore_errors=True)
            remove_drafts(folder, "**/.*")
            for name in outputs:
                remove_drafts(out, f".{name}")
            store.scratch.mkdir()
            try:
                with store.resources:
                    yield store
            finally:
                shutil.rmtree(store.scratch, ignore_errors=True)


def _create(out: Path) -> None:
    try:
        with written_whole(out / STORE) as draft:
            write_manifest(draft, first_manifest(out))
    except OSError:
        if manifest_if_ours(out) is None:  # Else another run was a moment ahead.
            raise


@contextmanager
def _explaining_a_full_disk(out: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, KpxError) or not _FULL_DISK.search(str(error)):
            raise
        raise KpxError(
            f"The disk ran full while writing to {out}. Free some space and run the same command "
            "again: it resumes."
        ) from error
