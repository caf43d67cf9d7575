"""Saving a head and its encoder inside a pipeline."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from spacy import util
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
from kpx_spacy.tagger.head_layer import head_to_bytes, load_head, read_head

HEAD_FILE = "head.safetensors"


class HeadPipe(MaskedModelPipe, TrainablePipe):
    """Adds the trained parts to what `MaskedModelPipe` saves."""

    head: Model
    tok2vec: Model | None

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        parts = util.to_dict(self._getters(), exclude)
        super().to_disk(path, exclude=exclude)
        for name, data in parts.items():
            Path(path, name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        for name, setter in self._setters().items():
            if name.split(".")[0] not in exclude:
                setter(Path(path, name).read_bytes())
        return super().from_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        frozen = partial(super().to_bytes, exclude=exclude)
        return util.to_bytes(self._getters() | {"frozen": frozen}, exclude)

    def from_bytes(self, data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        frozen = partial(super().from_bytes, exclude=exclude)
        util.from_bytes(data, {"frozen": frozen} | self._setters(), exclude)
        return self

    def _getters(self) -> dict[str, Callable]:
        self.initialize()
        getters: dict[str, Callable] = {HEAD_FILE: partial(head_to_bytes, self.head)}
        return getters | ({"tok2vec": self.tok2vec.to_bytes} if self.tok2vec else {})

    def _setters(self) -> dict[str, Callable]:
        setters: dict[str, Callable] = {HEAD_FILE: lambda b: load_head(self.head, *read_head(b))}
        return setters | ({"tok2vec": self.tok2vec.from_bytes} if self.tok2vec else {})
