"""The `mlm_keyness` component."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from kpx_spacy.errors import check_range
from kpx_spacy.mlm.keyness_evidence import Keyness, check_same_vocabulary
from kpx_spacy.mlm.probes import MAX_WINDOW
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.extensions import add_score_extensions
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe


class KeynessScorer(MaskedModelPipe):
    """Scores every span of 1 to `max_words` words within a sentence, on two models."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        foreground: str,
        background: str,
        keyness: Keyness,
        max_words: int,
        attr: str,
        **engine_settings: Any,
    ) -> None:
        models = {"foreground": foreground, "background": background}
        super().__init__(nlp, name, models, **engine_settings)
        check_range("max_words", max_words, 1, MAX_WINDOW)
        self.keyness, self.max_words = keyness, max_words
        self.reads_inner_words = keyness.masks_whole
        self._checked_sources: list[str] = []
        self.claim_attr(attr)
        add_score_extensions(attr)

    def initialize(
        self, get_examples: Callable | None = None, *, nlp: Language | None = None
    ) -> None:
        sources = [slot.source for slot in self.models.values()]
        if sources != self._checked_sources:
            check_same_vocabulary(*(slot.engine for slot in self.models.values()))
            self._checked_sources = sources
        super().initialize()

    def annotate(self, batch: DocBatch) -> None:
        spans = batch.all_spans(range(1, self.max_words + 1))
        foreground, background = (
            self.prober(batch, role).span_evidence(self.keyness, spans) for role in self.models
        )
        scores = {n: self.keyness.score(foreground[n], background[n], n) for n in spans}
        batch.store_scores(str(self.attr), spans, scores)
