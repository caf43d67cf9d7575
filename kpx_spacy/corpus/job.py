"""What the lists of one run share: the corpus, its background, the settings and the models."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from kpx_spacy.compute.cluster import Cluster
from kpx_spacy.corpus.columns.dispersion import Parts
from kpx_spacy.corpus.counting.filters import Filters
from kpx_spacy.corpus.counting.types import Types
from kpx_spacy.corpus.scoring.contexts import Sampling
from kpx_spacy.corpus.scoring.probing import CorpusProber
from kpx_spacy.corpus.tokens.stored_corpus import StoredCorpus
from kpx_spacy.mlm.defaults import default_encoder, default_model
from kpx_spacy.readers.frequency_lists import FrequencyList
from kpx_spacy.settings import RankSettings
from kpx_spacy.store.output_folder import Store

if TYPE_CHECKING:
    from kpx_spacy.corpus.scoring.devices import Devices
    from kpx_spacy.mlm.engine import Engine


@dataclass(frozen=True)
class RankedList:
    """Each of `tables` holds some rows, indexed by the numbers of `types`, with at least
    `phrase` and `score`.

    `method` holds what a methods section would say of this list, such as its minimum count.
    """

    tables: Iterable[pd.DataFrame]
    types: Types
    method: dict[str, Any]
    in_background: Types | None = None  # where the same types occur there


@dataclass
class Job:
    settings: RankSettings
    store: Store
    corpus: StoredCorpus
    background: StoredCorpus | FrequencyList | None
    pipeline: str | None  # the name and version of a trained one
    reading_notes: list[str]
    cluster: Cluster | None = None
    new_prober: Callable[[Engine, Devices, Path], CorpusProber] = CorpusProber
    probers: dict[str, CorpusProber] = field(default_factory=dict)
    rough_probers: dict[str, CorpusProber] = field(default_factory=dict)

    def prober(
        self, model: str | None = None, *, with_adapter: bool = True, rough: bool = False
    ) -> CorpusProber:
        """The prober for a model; by default, the one that scores phraseness.

        A `rough` one is for screening and tagging. Where nothing is quicker, it is the usual one.
        """
        lang = self.corpus.lexicon.lang
        model = str(model or self.settings.model or default_model(lang))
        if model not in self.probers:
            engine = self._devices.engine(model, lang, with_adapter=with_adapter)
            self.probers[model] = self.new_prober(engine, self._devices, self.store.folder)
        usual = self.probers[model]
        if rough and model not in self.rough_probers:
            engine = self._devices.rough(usual.engine)
            if engine is usual.engine:
                return usual
            self.rough_probers[model] = self.new_prober(engine, self._devices, self.store.folder)
        return self.rough_probers[model] if rough else usual

    def encoder(self) -> Engine:
        return self.encoding_prober().engine

    def encoding_prober(self) -> CorpusProber:
        """A model that the user named serves here too, so that the run fetches no other."""
        settings, lang = self.settings, self.corpus.lexicon.lang
        name = settings.encoder or settings.model or default_encoder(lang)
        return self.prober(name, with_adapter=name == settings.model, rough=True)

    @cached_property
    def _devices(self) -> Devices:
        from kpx_spacy.corpus.scoring.devices import Devices

        return Devices(self.settings, self.cluster, self.store.resources)

    @cached_property
    def filters(self) -> Filters:
        return Filters(self.settings, lambda found: self.prober().holds_split_word(found))

    def sampling(self, model: str | None = None, *, rough: bool = False) -> Sampling:
        return Sampling(
            self.prober(model, rough=rough), self.settings.seed, self.settings.max_contexts
        )

    def model_pair(self) -> tuple[Sampling, Sampling]:
        """The foreground model and its base, which must split words alike."""
        from kpx_spacy.mlm.keyness_evidence import check_same_vocabulary, default_background

        settings, folder = self.settings, str(self.settings.foreground_model)
        base = settings.model or default_background(folder, self.corpus.lexicon.lang)
        foreground, background = self.sampling(folder), self.sampling(base)
        check_same_vocabulary(foreground.prober.engine, background.prober.engine)
        return foreground, background

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.corpus, self.settings.dispersion_by)
