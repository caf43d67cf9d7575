"""Writing files so that they appear whole or not at all, and none of another's is lost."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from kpx_spacy.errors import KpxError


class Unwritable(KpxError, OSError):
    """The system does not let us write where the user asked."""


def check_writable(path: Path, *, is_folder: bool = False) -> None:
    """Refuse a file or folder that could not be written, before any work goes into it."""
    folder = path.absolute() if is_folder else path.absolute().parent
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)), folder)
    probe = nearest / f".{uuid4().hex}"
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        cause = error.strerror if nearest.is_dir() else f"{nearest} is no folder"
        raise Unwritable(f"Cannot write to {path}: {cause}. Name another folder.") from None


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft path beside `path`, and move the file or folder there into place on success."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        if draft.is_file():
            # Else a power cut could leave the new name on a file without its contents.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        try:
            draft.replace(path)
        except PermissionError:
            remedy = "Close the program that has it open, or write elsewhere."
            raise Unwritable(f"Cannot replace {path}. {remedy}") from None
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path, pattern: str) -> None:
    """Delete the draft files that killed processes left. Nobody may be writing there."""
    for draft in folder.glob(f"{pattern}.[0-9]*.draft"):
        if draft.is_file():
            draft.unlink()


def write_unless_taken(contents: dict[Path, bytes]) -> None:
    """Write all the files, or none if one of them exists and holds something else."""
    for path, data in contents.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != data):
            raise KpxError(f"{path} exists and holds something else. Move it, or write elsewhere.")
    for path, data in contents.items():
        if not path.exists():
            with written_whole(path) as draft:
                draft.write_bytes(data)


@contextmanager
def locked(path: Path, if_taken: str) -> Iterator[None]:
    """Keep other runs out. `if_taken` is the message for one that comes second."""
    try:
        lock = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise KpxError(if_taken) from None
    with lock:
        yield


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
