"""What every component that probes a masked model has in common: spaCy's contract."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import srsly
import torch
from spacy import util
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.devices import choose_device, choose_precision
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.probing import DocProber
from kpx_spacy.pipeline.saved_model import ModelSlot
from kpx_spacy.pipeline.scores import also_as_printed, warn_without_gold

FORMAT_VERSION = 1
# Enough to fill any device's batches; more would only delay the first results.
_TOKENS_PER_BATCH = 20_000

# A forked worker hangs in its first parallel product if the parent has used torch's thread pool.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class MaskedModelPipe(Pipe):
    """Batching, error handling and saving. A subclass implements `annotate`.

    `models` gives the name or folder of each model that it runs, by role.
    """

    cfg: dict[str, Any]
    attr: str | None = None
    attr_setting = "attr"
    reads_inner_words = True
    needs_head = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        models: dict[str, str],
        *,
        adapter: str | None,
        device: str,
        precision: str,
    ) -> None:
        choose_precision(precision, choose_device("cpu"))
        self.nlp, self.name = nlp, name
        settings = {"adapter": adapter, "device": device, "precision": precision, "lang": nlp.lang}
        self.models = {
            role: ModelSlot(source, needs_head=self.needs_head, **settings)
            for role, source in models.items()
        }

    def annotate(self, batch: DocBatch) -> None:
        raise NotImplementedError

    def claim_attr(self, attr: str) -> None:
        """Take an extension name that no other component of the pipeline writes."""
        if self.attr_setting == "attr" and not attr.isidentifier():
            raise KpxError(f'The setting "attr" must be a Python name, not {attr!r}.')
        for name, other in self.nlp.components:
            if isinstance(other, MaskedModelPipe) and other.attr == attr and name != self.name:
                raise KpxError(
                    f"The component {name!r} already sets the extension {attr!r}. "
                    f'Give this one another name with the setting "{self.attr_setting}".'
                )
        self.attr = attr

    def prober(self, batch: DocBatch, role: str = "model") -> DocProber:
        pipes = [self, *(p for _, p in self.nlp.pipeline if isinstance(p, MaskedModelPipe))]
        whole = any(pipe.reads_inner_words for pipe in pipes)
        return DocProber(batch, self.models[role].engine, reads_whole_windows=whole)

    def __call__(self, doc: Doc) -> Doc:
        self.initialize()
        self.annotate(DocBatch([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in doc_batches(stream, batch_size):
            # A wrong model is no fault of a text, so no error handler may swallow it.
            self.initialize()
            yield from self._annotated(docs)

    def _annotated(self, docs: list[Doc]) -> list[Doc]:
        try:
            self.annotate(DocBatch(docs))
        except Exception as error:
            if len(docs) == 1:
                self.get_error_handler()(self.name, self, docs, error)
                return []
        else:
            return docs
        # One by one, so that only the Doc at fault reaches the error handler.
        return [annotated for doc in docs for annotated in self._annotated([doc])]

    def score(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        if getattr(self, "scorer", None) is None:
            return {}
        spans_key, examples = self.cfg["spans_key"], list(examples)
        warn_without_gold(examples, self.name, spans_key)
        return also_as_printed(self.nlp, super().score(examples, **cfg), spans_key)

    def initialize(
        self, get_examples: Callable | None = None, *, nlp: Language | None = None
    ) -> None:
        """Optional: loads the models now, so that a wrong setting shows before the first text."""
        for slot in self.models.values():
            slot.load()

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        writers: dict[str, Callable] = {role: slot.to_disk for role, slot in self.models.items()}
        writers["cfg"] = partial(srsly.write_json, data={"format": FORMAT_VERSION})
        util.to_disk(path, writers, exclude)

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> Self:
        self._check_models_are_as_saved(Path(path).parent / "config.cfg", exclude)
        readers: dict[str, Callable] = {"cfg": lambda file: _check_format(srsly.read_json(file))}
        util.from_disk(path, readers | {r: s.from_disk for r, s in self.models.items()}, exclude)
        # At once, as other components do: the folder may be gone by the first text.
        self.initialize()
        return self

    def _check_models_are_as_saved(self, saved_config: Path, exclude: Sequence[str]) -> None:
        """`spacy.load(config=...)` would name one model, while the saved weights are another's."""
        if not saved_config.is_file():
            return
        saved, wanted = (
            config.interpolate()["components"].get(self.name, {})
            for config in (util.load_config(saved_config), self.nlp.config)
        )
        for role in self.models.keys() - set(exclude):
            if saved and wanted.get(role) and wanted[role] != saved.get(role):
                raise KpxError(
                    f"The component {self.name!r} was saved with its own weights, so its setting "
                    f'"{role}" cannot become {wanted[role]!r}. Load it without that setting, or '
                    "put a new component in its place with nlp.replace_pipe."
                )

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        getters: dict[str, Callable] = {"cfg": lambda: {"format": FORMAT_VERSION}}
        return util.to_bytes(getters | {r: s.to_bytes for r, s in self.models.items()}, exclude)

    def from_bytes(self, data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        setters: dict[str, Callable] = {"cfg": _check_format}
        util.from_bytes(data, setters | {r: s.from_bytes for r, s in self.models.items()}, exclude)
        return self


def _check_format(cfg: Any) -> None:
    if cfg["format"] > FORMAT_VERSION:
        raise KpxError("This pipeline was saved by a later kpx_spacy. Upgrade to load it.")


def doc_batches(docs: Iterable[Doc], batch_size: int) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    n_tokens = 0
    for doc in docs:
        batch.append(doc)
        n_tokens += len(doc)
        if len(batch) >= batch_size or n_tokens >= _TOKENS_PER_BATCH:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch
