"""A component's model: loaded on first use, and saved inside the pipeline."""

import io
import multiprocessing
import os
import shutil
import tempfile
import weakref
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpx_spacy.files import written_whole

if TYPE_CHECKING:
    from kpx_spacy.mlm.engine import Engine


class ModelSlot:
    """A model's name or folder, with the settings of its engine.

    The weights go into a saved pipeline, so that it gives the same scores on a machine that has
    neither the folder nor the hub.
    """

    def __init__(self, source: str, *, needs_head: bool = True, **settings: Any) -> None:
        self.source, self.needs_head, self.settings = source, needs_head, settings
        self._engine: Engine | None = None
        self._home_process = os.getpid()

    @property
    def engine(self) -> Engine:
        from kpx_spacy.mlm.engine import shared_engine

        if self._engine is None:
            self._engine = shared_engine(self.source, **self.settings)
        return self._engine

    def load(self) -> None:
        if os.getpid() != self._home_process and multiprocessing.parent_process():
            import torch

            # The workers of `nlp.pipe(n_process=...)` would compete for the cores.
            torch.set_num_threads(1)
        self.engine.load(needs_head=self.needs_head)

    def __getstate__(self) -> dict[str, Any]:
        # A spawned process loads its own copy.
        return {**vars(self), "_engine": None}

    def to_disk(self, folder: Path) -> None:
        from kpx_spacy.mlm.loading import quiet

        if folder.is_dir() and folder.resolve() == Path(self.source).resolve():
            return
        with written_whole(folder) as draft, quiet():
            self.save_parts(draft)
            shutil.rmtree(folder, ignore_errors=True)

    def save_parts(self, folder: Path) -> None:
        from kpx_spacy.mlm.loading import load_encoder, load_tokenizer

        model, has_head = load_encoder(self.source)
        (model if has_head else model.base_model).save_pretrained(folder)
        load_tokenizer(self.source).save_pretrained(folder)

    def from_disk(self, folder: Path) -> None:
        self.source, self._engine = str(folder.resolve()), None

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "model")
            self.to_disk(folder)
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
                for path in sorted(folder.iterdir()):
                    # A fixed date keeps equal models equal as bytes.
                    archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes())
        return buffer.getvalue()

    def from_bytes(self, data: bytes) -> None:
        folder = tempfile.mkdtemp(prefix="kpx-model-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
        self.from_disk(Path(folder))
