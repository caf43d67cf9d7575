"""An output folder that is open for one run.

    store/manifest.json   format version, our files, and the latest finished run
    store/tokens/         a Parquet file for each shard of text
    store/documents/      the ids and metadata of each shard's documents
    store/scores/         log-probabilities, by model and shard
    store/runs/<name>/    the latest run's lists, and where their rows occur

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
from kpx_spacy.files import file_hash, locked, remove_drafts, written_whole
from kpx_spacy.store.manifest import (
    first_manifest,
    lost_its_manifest,
    manifest_if_ours,
    read_manifest,
    write_manifest,
)

OUTPUTS = ("phrases.tsv", "keyphrases.tsv", "patterns.tsv", "report.html")
# DuckDB has only the system's words for it, and NumPy its own.
_FULL_DISK = re.compile(
    "|".join([*map(os.strerror, (errno.ENOSPC, errno.EDQUOT)), r"\d+ requested and \d+ written"])
)

log = logging.getLogger(__name__)


class Store:
    """An output folder that is open for writing. Get one from `open_store`."""

    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out / "store"
        self.scratch = self.folder / "scratch"
        self.resources = ExitStack()  # what must end with the run, such as its workers
        self._manifest = read_manifest(out)

    def new_run_folder(self) -> Path:
        latest = self._manifest["run"]
        folder = self.folder / "runs" / str(int(latest["folder"]) + 1 if latest else 1)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def write_outputs(
        self, names: Sequence[str], writers: dict[str, Callable[[Path], None]]
    ) -> None:
        """Write those of `names` that have a writer, and delete our earlier ones of the rest."""
        hashes = self._manifest["outputs"]
        # Nothing is moved into place until every file is written.
        with ExitStack() as moves:
            drafts = {name: moves.enter_context(written_whole(self.out / name)) for name in writers}
            for name, write in writers.items():
                write(drafts[name])
            for name in names:
                path, old = self.out / name, []
                if path.exists() and (name in hashes or name in drafts):
                    old = [file_hash(path)]
                    if old[0] not in hashes.get(name, []):
                        self._set_aside(path)
                        old = []
                if name in drafts:
                    # Until the move, either version may be the one on disk.
                    hashes[name] = [file_hash(drafts[name]), *old]
                elif hashes.pop(name, None):
                    path.unlink(missing_ok=True)
            write_manifest(self.folder, self._manifest)

    def finish_run(self, run: dict[str, Any], writers: dict[str, Callable[[Path], None]]) -> None:
        """Write the outputs, make `run` the latest, and delete what only earlier runs needed."""
        self.write_outputs(OUTPUTS, writers)
        self._manifest["run"] = run
        write_manifest(self.folder, self._manifest)
        needed = {name for name, _ in run["shards"] + run["background_shards"]}
        for path in [*self.folder.glob("tokens/*"), *self.folder.glob("documents/*")]:
            if path.stem not in needed:
                path.unlink()
        for folder in self.folder.glob("runs/*"):
            if folder.name != run["folder"]:
                shutil.rmtree(folder)

    def _set_aside(self, path: Path) -> None:
        names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
        free = next(name for name in names if not name.exists())
        path.rename(free)
        log.warning("%s was edited since it was written, and is kept as %s.", path.name, free.name)


@contextmanager
def open_store(out: Path, outputs: Sequence[str] = OUTPUTS) -> Iterator[Store]:
    """Create or reopen the store of an output folder, for one run at a time."""
    folder = out / "store"
    if out.exists() and not out.is_dir():
        raise KpxError(f"{out} is a file. Name a folder for the results.")
    if lost_its_manifest(out):
        log.warning("%s is damaged, and is made again.", folder / "manifest.json")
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
        with locked(folder / "lock", busy):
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
        with written_whole(out / "store") as draft:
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
