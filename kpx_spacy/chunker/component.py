"""The `mlm_chunker` component."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from kpx_spacy.chunker.candidates import find_candidates
from kpx_spacy.chunker.cascade import confidences, read_weights
from kpx_spacy.errors import check_probability
from kpx_spacy.pipeline.batch import LABEL, DocBatch
from kpx_spacy.pipeline.extensions import add_score_extensions
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe


class Chunker(MaskedModelPipe):
    """Puts multiword units that do not overlap into `doc.spans[spans_key]`."""

    reads_inner_words = False
    attr_setting = "spans_key"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str,
        spans_key: str,
        threshold: float | None,
        scorer: Callable | None,
        **engine_settings: Any,
    ) -> None:
        super().__init__(nlp, name, {"model": model}, **engine_settings)
        self.weights = read_weights()
        self.threshold = self.weights.threshold if threshold is None else threshold
        check_probability("threshold", self.threshold)
        self.spans_key, self.scorer = spans_key, scorer
        self.cfg = {"spans_key": spans_key}  # `Pipe.score` passes this to the scorer
        self.claim_attr(f"{spans_key}_confidence")
        add_score_extensions(str(self.attr))

    def annotate(self, batch: DocBatch) -> None:
        prober = self.prober(batch)
        spans = find_candidates(batch.text, prober.alignment)
        scores = confidences(spans, prober.log_probs, self.weights)
        chosen = spans.best_without_overlap(scores, self.threshold)
        labels = [LABEL] * len(chosen)
        batch.store_chunks(self.spans_key, str(self.attr), spans[chosen], scores[chosen], labels)
