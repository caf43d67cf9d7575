"""A trained idiom head on its own, without the pipeline that it was saved in."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from safetensors import SafetensorError
from spacy.util import load_config, registry
from thinc.api import Model

from kpx_spacy.errors import KpxError, UnfitHead
from kpx_spacy.mlm.engine import Engine
from kpx_spacy.tagger.encoders import is_same_encoder, probe_encoder
from kpx_spacy.tagger.head_layer import load_head, read_head
from kpx_spacy.tagger.saving import HEAD_FILE

_ARCHITECTURE = {"@architectures": "kpx.IdiomHead.v1"}


class SavedHead(NamedTuple):
    file: Path
    config: dict[str, Any]

    @classmethod
    def find(cls, path: Path) -> Self:
        """`path` is a pipeline's folder, or the file of a head with the default settings."""
        file, config = path, {}
        if (config_file := path / "config.cfg").is_file():
            for name, own in load_config(config_file, interpolate=True)["components"].items():
                if own.get("factory") == "idiom_tagger":
                    file, config = path / name / HEAD_FILE, own["head"]
        try:
            read_head(file.read_bytes())
        except OSError, SafetensorError, KeyError:
            raise KpxError(
                f"{path} holds no trained idiom_tagger. Name a pipeline's folder, such as "
                "training/model-best."
            ) from None
        return cls(file.absolute(), config | _ARCHITECTURE)

    def load(self, engine: Engine) -> Model:
        head = registry.resolve({"head": self.config})["head"]
        facts, weights = read_head(self.file.read_bytes())
        load_head(head, facts, weights)
        fingerprint = probe_encoder(engine, head.attrs["plan"].reading)[1]
        if not is_same_encoder(facts.fingerprint, fingerprint):
            raise UnfitHead("It was trained on another encoder. Name that one with --model.")
        return head
