"""The `mlm_phraseness` component."""

from typing import Any

import numpy as np
from spacy.language import Language

from kpx_spacy.errors import check_range
from kpx_spacy.measures.phraseness import BOUNDARY_MEASURES
from kpx_spacy.mlm.evidence import Phraseness
from kpx_spacy.mlm.probes import MAX_WINDOW
from kpx_spacy.pipeline.batch import DocBatch
from kpx_spacy.pipeline.extensions import add_score_extensions, add_word_extension, store_values
from kpx_spacy.pipeline.masked_model_pipe import MaskedModelPipe
from kpx_spacy.pipeline.sentences import read_words


class PhrasenessScorer(MaskedModelPipe):
    """Scores every span of 2 to `max_words` words within a sentence, or those of a span group."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str,
        phraseness: Phraseness,
        max_words: int,
        spans_key: str | None,
        attr: str,
        **engine_settings: Any,
    ) -> None:
        super().__init__(nlp, name, {"model": model}, **engine_settings)
        check_range("max_words", max_words, 2, MAX_WINDOW)
        self.phraseness, self.max_words, self.spans_key = phraseness, max_words, spans_key
        self.reads_inner_words = phraseness.measure not in BOUNDARY_MEASURES
        self.claim_attr(attr)
        add_score_extensions(attr)
        add_word_extension(f"{attr}_pieces")

    def annotate(self, batch: DocBatch) -> None:
        prober = self.prober(batch)
        lengths = range(2, self.max_words + 1)
        if self.spans_key is None:
            spans = batch.all_spans(lengths)
        else:
            spans = batch.spans_in_group(self.spans_key, lengths)
        evidence = prober.span_evidence(self.phraseness, spans)
        scores = {length: self.phraseness.score(evidence[length], length) for length in evidence}
        batch.store_scores(str(self.attr), spans, scores)
        for doc, words, first in zip(batch.docs, batch.words, batch.doc_bounds, strict=False):
            # A token may hold several words, or part of one.
            tokens = read_words(doc, as_tokens=True)
            starts = np.searchsorted(words.end_token, tokens.token, side="right")
            ends = np.searchsorted(words.token, tokens.token, side="right")
            pieces = prober.pieces(first + starts, first + ends)
            store_values(doc, f"{self.attr}_pieces", tokens.start_char, tokens.end_char, pieces)
