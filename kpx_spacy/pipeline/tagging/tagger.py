"""The `phrase_tagger` component."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, noop, set_dropout_rate

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.chunking.candidates import best_without_overlap
from kpx_spacy.mlm.tagging.features import FrozenFeatures, States
from kpx_spacy.mlm.tagging.head import Lesson
from kpx_spacy.mlm.tagging.rows import Rows, Text, plan_rows
from kpx_spacy.pipeline.extensions import add_score_extensions
from kpx_spacy.pipeline.probing import DocWords
from kpx_spacy.pipeline.tagging import head_layer
from kpx_spacy.pipeline.tagging.encoders import (
    LearntVectors,
    Vectors,
    output_width,
    probe_encoder,
    read_text,
)
from kpx_spacy.pipeline.tagging.gold import Gold, survey
from kpx_spacy.pipeline.tagging.head_layer import HeadFacts, HeadPlan
from kpx_spacy.pipeline.tagging.saving import HeadPipe
from kpx_spacy.pipeline.tagging.shipped import load_shipped_head


class Found(NamedTuple):
    """Spans of a batch, by their first word and length."""

    first: np.ndarray
    length: np.ndarray
    score: np.ndarray
    label: np.ndarray


class PhraseTagger(HeadPipe):
    """Puts the phrases that a trained head finds into `doc.spans[spans_key]`.

    The head reads the frozen `model`, or else `tok2vec`, which is trained with it.
    """

    reads_inner_words = False
    needs_head = False
    attr_setting = "spans_key"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str,
        head: Model,
        tok2vec: Model | None,
        spans_key: str,
        threshold: float,
        allow_overlap: bool,
        cache_gb: float,
        scorer: Callable | None,
        **engine_settings: Any,
    ) -> None:
        super().__init__(nlp, name, {} if tok2vec else {"model": model}, **engine_settings)
        if not 0 <= threshold <= 1:
            raise KpxError(f"threshold is a probability from 0 to 1, not {threshold}.")
        self.plan: HeadPlan = head.attrs["plan"]
        if tok2vec and not isinstance(self.plan.reading, States):
            raise KpxError("The attention head reads a frozen model. Leave out tok2vec.")
        self.head, self.tok2vec, self.vocab = head, tok2vec, nlp.vocab
        self.model = noop(head, *([tok2vec] if tok2vec else []))  # all that spaCy's loop updates
        self.spans_key, self.scorer, self.allow_overlap = spans_key, scorer, allow_overlap
        self.cfg = {"spans_key": spans_key, "threshold": threshold}
        self._frozen = FrozenFeatures(self.plan.reading)
        self._cache_bytes = int(cache_gb * 1e9)
        self.claim_attr(f"{spans_key}_confidence")
        add_score_extensions(str(self.attr))

    @property
    def threshold(self) -> float:
        return self.cfg["threshold"]

    @property
    def facts(self) -> HeadFacts:
        return self.head.attrs["facts"]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.facts.labels) if self.facts else ()

    def initialize(
        self, get_examples: Callable | None = None, *, nlp: Language | None = None
    ) -> None:
        """With examples, starts a new head. Without, loads the shipped one if it has none."""
        sample = list(islice(get_examples(), 10)) if get_examples else []
        examples = get_examples() if get_examples else []
        labels, min_words = survey(examples, self.spans_key, self.plan.max_words)
        if labels:
            if self.tok2vec:
                self.tok2vec.initialize(X=[example.predicted for example in sample])
                width, fingerprint = output_width(self.tok2vec), []
            else:
                width, fingerprint = probe_encoder(self.models["model"].engine, self.plan.reading)
            facts = HeadFacts(str(self.plan), width, labels, min_words, fingerprint)
            head_layer.build_head(self.head, facts)
        elif len(sample) > 1:  # `nlp.initialize()` makes up a single example
            raise KpxError(
                f"No training Doc has a span in doc.spans[{self.spans_key!r}]. Set spans_key to "
                "the group that holds them, and keep gold_preproc and max_length off: they drop "
                f"spans. Or list {self.name!r} in frozen_components."
            )
        elif not self.facts:
            load_shipped_head(self.head, str(self.nlp.lang), self.models.get("model"))
        super().initialize()

    def annotate(self, batch: DocWords) -> None:
        self._store(batch, self._choose(self.score_spans(batch)))

    def predict(self, docs: Iterable[Doc]) -> Found:
        self.initialize()
        return self._choose(self.score_spans(DocWords(list(docs))))

    def set_annotations(self, docs: Iterable[Doc], scores: Found) -> None:
        self._store(DocWords(list(docs)), scores)

    def score_spans(self, batch: DocWords) -> Found:
        """Every candidate span, whatever the threshold."""
        text, vectors = read_text(batch), self._vectors(batch, is_train=False)
        parts = [Found(*np.zeros((2, 0), dtype=np.int64), *np.zeros((2, 0), dtype=np.float32))]
        for rows in self._rows(text):
            output = self.head.predict((vectors(rows), rows, None))
            spans = (rows.word[rows.first], rows.length, *output)
            parts.append(Found(*(values[rows.is_own] for values in spans)))
        found = Found(*map(np.concatenate, zip(*parts, strict=True)))
        if self.plan.ranks:
            phrase, best = (
                text.phrase_numbers(found.first, found.length),
                np.zeros_like(found.score),
            )
            np.maximum.at(best, phrase, found.score)
            return found._replace(score=best[phrase])
        return found

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples := list(examples), "PhraseTagger.update")
        if not any(len(example.predicted) for example in examples):
            return losses
        self.initialize()
        self._frozen.room = self._cache_bytes
        set_dropout_rate(self.model, drop)
        batch = DocWords([example.predicted for example in examples])
        gold = Gold(examples, batch, self.spans_key, self.labels)
        vectors = self._vectors(batch, is_train=True)
        for rows in self._rows(read_text(batch), gold.documents):
            inputs = (vectors(rows), rows, Lesson(gold.targets(rows), drop))
            loss, backprop = self.head.begin_update(inputs)
            losses[self.name] += float(loss)
            gradient = backprop(1.0)
            if isinstance(vectors, LearntVectors):
                vectors.gather(rows, gradient)
        if isinstance(vectors, LearntVectors):
            vectors.backprop()
        if sgd:
            self.finish_update(sgd)
        return losses

    def _vectors(self, batch: DocWords, *, is_train: bool) -> Vectors:
        if self.tok2vec:
            return LearntVectors(self.tok2vec, batch, is_train)
        return partial(self._frozen, self.models["model"].engine)

    def _rows(self, text: Text, documents: np.ndarray | None = None) -> Iterable[Rows]:
        lengths = range(self.facts.min_words, self.plan.max_words + 1)
        return plan_rows(text, lengths, self.plan.context_words, documents)

    def _choose(self, found: Found) -> Found:
        if self.allow_overlap:
            chosen = np.flatnonzero(found.score >= self.threshold)
        else:
            chosen = best_without_overlap(found.first, found.length, found.score, self.threshold)
        return Found(*(values[chosen] for values in found))

    def _store(self, batch: DocWords, found: Found) -> None:
        labels = np.array(self.labels, dtype=object)[found.label.astype(int)]
        batch.store_chunks(self.spans_key, str(self.attr), *found[:3], labels)
