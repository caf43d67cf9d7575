"""What the lists of one run share: the corpus, its background, the settings and the models."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kpx_spacy.corpus.compute.cluster import Cluster
from kpx_spacy.corpus.counting.tallies import DocumentCounts
from kpx_spacy.corpus.counting.types import Types
from kpx_spacy.corpus.readers.frequency_lists import FrequencyList
from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.corpus.storage.store import Store
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.errors import KpxError
from kpx_spacy.measures.dispersion import Dispersion
from kpx_spacy.mlm.defaults import default_model

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.devices import Devices
    from kpx_spacy.mlm.engine import Engine


class NothingPasses(KpxError):
    """A list would be empty. The message says which filter to relax."""


@dataclass(frozen=True)
class RankedList:
    """Each of `tables` holds some rows, indexed by the numbers of `types`, with at least
    `phrase` and `score`.

    `method` holds what a methods section would say of this list, such as its minimum count.
    """

    tables: Iterable[pd.DataFrame]
    types: Types
    method: dict[str, Any]


@dataclass
class Job:
    settings: RankSettings
    store: Store
    corpus: StoredCorpus
    background: StoredCorpus | FrequencyList | None
    pipeline: str | None  # the name and version of a trained one
    reading_notes: list[str]
    cluster: Cluster | None = None
    new_prober: Callable[["Engine", "Devices", Path], CorpusProber] = CorpusProber
    probers: dict[str, CorpusProber] = field(default_factory=dict)

    def prober(self, model: str | None = None) -> CorpusProber:
        """The prober for a model; by default, the one that scores phraseness."""
        lang = self.corpus.lexicon.lang
        model = str(model or self.settings.model or default_model(lang))
        if model not in self.probers:
            engine = self._devices.engine(model, lang)
            self.probers[model] = self.new_prober(engine, self._devices, self.store.folder)
        return self.probers[model]

    @cached_property
    def _devices(self) -> "Devices":
        from kpx_spacy.corpus.scoring.devices import Devices

        return Devices(self.settings, self.cluster, self.store.resources)

    def new_scratch(self) -> Path:
        """An empty folder that lasts until the run ends."""
        return Path(tempfile.mkdtemp(dir=self.store.scratch))

    def groups_by_lemma(self, *, by_default: bool) -> bool:
        has_lemmas = self.corpus.lexicon.has("lemma")
        if self.settings.group_by == "lemma" and not has_lemmas:
            raise KpxError(
                "Grouping by lemma needs lemmas, and the corpus has none. Name a pipeline with "
                "a lemmatizer, such as --pipeline en_core_web_sm."
            )
        return self.settings.group_by == "lemma" or (
            self.settings.group_by == "auto" and has_lemmas and by_default
        )

    @cached_property
    def document_parts(self) -> np.ndarray:
        """For each document, the part of the corpus that dispersion counts it in."""
        corpus, name = self.corpus, self.settings.dispersion_by
        if name is None:
            return np.arange(len(corpus.document_words))
        parts, values = corpus.field_codes(name)
        if not any(values):
            raise KpxError(
                f"No document has the field {name!r} for --dispersion-by. "
                f"The fields are: {', '.join(corpus.field_names()) or 'none'}."
            )
        return parts

    @cached_property
    def part_sizes(self) -> np.ndarray:
        return np.bincount(self.document_parts, self.corpus.document_words)

    def dispersion(self, counts: DocumentCounts) -> Dispersion:
        parts = self.document_parts[counts.document]
        return Dispersion(counts.item, parts, counts.n, self.part_sizes, n_items=len(counts.ids))
