"""The `mlm_chunker` component."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from kpx_spacy.arrays import best_without_overlap
from kpx_spacy.chunker.candidates import Candidates, find_candidates
from kpx_spacy.chunker.cascade import confidences, read_weights
from kpx_spacy.chunker.words import WordFacts
from kpx_spacy.errors import check_probability
from kpx_spacy.mlm.alignment import Alignment
from kpx_spacy.pipeline.doc_words import LABEL, DocWords
from kpx_spacy.pipeline.extensions import add_span_extension
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
from kpx_spacy.text.spelling import folded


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
        add_span_extension(str(self.attr))

    def annotate(self, batch: DocWords) -> None:
        prober = self.prober(batch)
        spans = read_candidates(batch, prober.alignment, self.nlp)
        scores = confidences(spans, prober.log_probs, self.weights)
        chosen = best_without_overlap(spans.first, spans.length, scores, self.threshold)
        batch.store_chunks(
            self.spans_key,
            str(self.attr),
            spans.first[chosen],
            spans.length[chosen],
            scores[chosen],
            [LABEL] * len(chosen),
        )


def read_candidates(batch: DocWords, alignment: Alignment, nlp: Language) -> Candidates:
    stop_words = set(map(folded, nlp.Defaults.stop_words))
    words = batch.text, batch.space_after, batch.starts_sentence
    return find_candidates(WordFacts.read(*words, alignment, str(nlp.lang), stop_words))
