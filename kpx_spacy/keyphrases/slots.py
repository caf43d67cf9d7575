"""What a method needs beside the encoder: loaded on first use, and saved inside the pipeline."""

from pathlib import Path
from typing import Any, cast

from spacy.language import Language

from kpx_spacy.keyphrases.resources.resource import Resource
from kpx_spacy.pipeline.saved_model import ModelSlot


class T5Slot(ModelSlot):
    @property
    def engine(self) -> Any:
        from kpx_spacy.mlm.seq2seq import Seq2Seq

        if self._engine is None:
            self._engine = cast(Any, Seq2Seq(self.source, **self.settings))
        return self._engine

    def load(self) -> None:
        _ = self.engine

    def save_parts(self, folder: Path) -> None:
        from kpx_spacy.mlm.seq2seq import load_t5

        for part in load_t5(self.source):
            part.save_pretrained(folder)


class ResourceSlot(ModelSlot):
    def __init__(self, source: str, kind: type[Resource], nlp: Language) -> None:
        super().__init__(source)
        self.kind, self._nlp = kind, nlp

    @property
    def engine(self) -> Any:
        if self._engine is None:
            self._engine = cast(Any, self.kind.load(Path(self.source), self._nlp))
        return self._engine

    def load(self) -> None:
        _ = self.engine

    def __getstate__(self) -> dict[str, Any]:
        # A spawned process is spared reading the corpus again.
        return vars(self)

    def save_parts(self, folder: Path) -> None:
        self.engine.save(folder)
