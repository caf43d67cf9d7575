"""What the lists of one run share: the corpus, its background, the settings and the models."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kpx_spacy.corpus.cluster import Cluster
from kpx_spacy.corpus.database import query
from kpx_spacy.corpus.documents import Document
from kpx_spacy.corpus.probing import CorpusProber
from kpx_spacy.corpus.readers.frequency_lists import FrequencyList
from kpx_spacy.corpus.selection import field_value
from kpx_spacy.corpus.settings import RankSettings
from kpx_spacy.corpus.store import Store
from kpx_spacy.corpus.stored_corpus import StoredCorpus
from kpx_spacy.corpus.types import Types
from kpx_spacy.errors import KpxError
from kpx_spacy.measures.dispersion import Dispersion
from kpx_spacy.mlm.defaults import default_model

if TYPE_CHECKING:
    from kpx_spacy.corpus.devices import Devices
    from kpx_spacy.mlm.engine import Engine


class NothingPasses(KpxError):
    """A list would be empty. The message says which filter to relax."""


@dataclass(frozen=True)
class RankedList:
    """`table` is indexed by the numbers of `types`, and has at least `phrase` and `score`.

    `method` holds what a methods section would say of this list, such as its minimum count.
    """

    table: pd.DataFrame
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
        from kpx_spacy.corpus.devices import Devices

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
        documents, name = self.corpus.documents, self.settings.dispersion_by
        if name is None:
            return np.arange(len(documents))
        values = [field_value(Document("", "", meta), name) for meta in documents["meta"]]
        if not any(values):
            fields = sorted({key for meta in documents["meta"] for key in meta})
            raise KpxError(
                f"No document has the field {name!r} for --dispersion-by. "
                f"The fields are: {', '.join(fields) or 'none'}."
            )
        return pd.factorize(np.array([value or "" for value in values], dtype=object))[0]

    def dispersion(self, types: Types, ids: np.ndarray) -> Dispersion:
        """The dispersion of `ids`, in their order, with repeated sentences counted."""
        counts = query(
            "select type, part, count(*) as n from rows group by all",
            (
                {"type": found.type, "part": self.document_parts[found.shard.document[found.start]]}
                for found in types.occurrences(ids, with_repeats=True)
            ),
            self.store.scratch,
        )
        sizes = np.bincount(self.document_parts, self.corpus.documents["words"])
        items = pd.Index(ids).get_indexer(counts["type"])
        return Dispersion(items, counts["part"], counts["n"], sizes, n_items=len(ids))
