"""The output folder: checkpoints while a run lasts, and a model only once it is whole."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from kpx_spacy.errors import KpxError
from kpx_spacy.files import check_writable, file_hash, locked, written_whole

RECORD = "finetuning.json"
WORK_FOLDER = "kpx-unfinished"
# Neither transformers nor kpx loads a folder without this file, so it is put in place last.
_CONFIG = "config.json"


class ModelFolder:
    """The record in the folder lists the files that we wrote, with their hashes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._work = path / WORK_FOLDER

    def finished_report(self, fingerprint: str) -> dict[str, Any] | None:
        """The report of the run with this fingerprint, if its whole model is here."""
        record = self.record()
        if record.get("fingerprint") == fingerprint and self._own_files() == set(record["files"]):
            return record["report"]
        return None

    def base_model(self) -> str | None:
        """What the model here was finetuned from, if we did that."""
        return self.record().get("report", {}).get("base_model")

    def check_is_ours(self, *, unless_finished: bool = False) -> None:
        """Refuse a folder that holds what we did not write. Hidden files are left alone."""
        if self.path.exists() and not self.path.is_dir():
            raise KpxError(f"{self.path} is a file. Give a new or empty folder for the model.")
        record = self.record()
        if record and unless_finished:
            return
        check_writable(self.path, is_folder=True)
        ours = {WORK_FOLDER, *self._own_files(), *([RECORD] if record else [])}
        if others := sorted({path.name for path in self.path.glob("[!.]*")} - ours):
            raise KpxError(
                f"{self.path} holds {others[0]}, which finetuning did not write. "
                "Give a new or empty folder for the model."
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. Checkpoints go when the run ends well."""
        self.check_is_ours()
        self._work.mkdir(parents=True, exist_ok=True)
        busy = f"Another run is training into {self.path}. Wait for it, or give another folder."
        with locked(self._work / "lock", busy):
            yield
        shutil.rmtree(self._work)

    def save_checkpoint(
        self, fingerprint: str, tensors: dict[str, Tensor], values: dict[str, Any]
    ) -> None:
        with written_whole(self._checkpoint(fingerprint)) as draft:
            safetensors.torch.save_file(tensors, draft, {"values": json.dumps(values)})

    def load_checkpoint(self, fingerprint: str) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        path = self._checkpoint(fingerprint)
        if not path.exists():
            return None
        try:
            with safetensors.safe_open(path, "pt") as file:
                # Copies, so that the file is not mapped when the next checkpoint replaces it.
                tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
                return tensors, json.loads(file.metadata()["values"])
        except safetensors.SafetensorError as error:
            raise KpxError(f"{path} is damaged ({error}). Delete it to start again.") from None

    def publish(self, model: Any, tokenizer: Any, record: dict[str, Any]) -> None:
        """Put a model in place of any earlier one. Each file is on record at every moment."""
        draft = self._work / "model"
        shutil.rmtree(draft, ignore_errors=True)
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
        for path in draft.glob("*.safetensors"):
            shutil.copymode(draft / _CONFIG, path)  # They are written for their owner alone.
        files = {path.name: file_hash(path) for path in sorted(draft.iterdir())}
        (draft / RECORD).write_text(json.dumps(record | {"files": files}, indent=2), "utf-8")
        self.check_is_ours()  # Hours may have passed.
        for name in [_CONFIG, *self._own_files()]:
            (self.path / name).unlink(missing_ok=True)
        for name in [RECORD, *sorted(files, key=lambda name: name == _CONFIG)]:
            (draft / name).replace(self.path / name)

    def _checkpoint(self, fingerprint: str) -> Path:
        return self._work / f"{fingerprint[:16]}.checkpoint"

    def record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.path / RECORD).read_bytes())
        except OSError, ValueError:
            return {}
        is_ours = isinstance(record, dict) and {"fingerprint", "report", "files"} <= set(record)
        return record if is_ours else {}

    def _own_files(self) -> set[str]:
        listed = self.record().get("files", {})
        present = (path for path in self.path.glob("*") if path.name in listed and path.is_file())
        return {path.name for path in present if file_hash(path) == listed[path.name]}
