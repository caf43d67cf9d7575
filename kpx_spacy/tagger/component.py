"""The `phrase_tagger` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, noop, set_dropout_rate

from kpx_spacy.errors import KpxError, check_probability
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.pipeline.batch import LABEL, DocBatch
from kpx_spacy.pipeline.extensions import add_score_extensions, add_span_getter
from kpx_spacy.pipeline.scores import weigh_own_scores
from kpx_spacy.tagger import clues, head_layer
from kpx_spacy.tagger.encoders import (
    LearntVectors,
    Vectors,
    initialised_width,
    probe_encoder,
)
from kpx_spacy.tagger.features import FrozenFeatures, States
from kpx_spacy.tagger.gaps import member_tokens
from kpx_spacy.tagger.gold import Gold, check_language, survey
from kpx_spacy.tagger.head_layer import HeadFacts, HeadPlan
from kpx_spacy.tagger.heads.chains import best_chains
from kpx_spacy.tagger.heads.head import Lesson
from kpx_spacy.tagger.heads.link_head import LinkScores
from kpx_spacy.tagger.links import EACH_WORD, LinkGold, link_scores, member_bits, store_gaps
from kpx_spacy.tagger.rows import Rows, phrase_numbers, plan_rows
from kpx_spacy.tagger.saving import HeadPipe
from kpx_spacy.tagger.shipped import PHRASE_HEADS
from kpx_spacy.tagger.studying import study
from kpx_spacy.text.spans import Spans

_SAMPLE_SIZE = 50


@dataclass(frozen=True)
class Found(Spans):
    """Spans of a batch, each with its probability and the number of its label."""

    _: KW_ONLY
    score: np.ndarray
    label: np.ndarray


class PhraseTagger(HeadPipe):
    """Puts the phrases that a trained head finds into `doc.spans[spans_key]`.

    The head reads the frozen `model`, or else `tok2vec`, which is trained with it.
    """

    shipped = PHRASE_HEADS
    reads_inner_words = False
    needs_head = False
    attr_setting = "spans_key"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str | None,
        head: Model,
        tok2vec: Model | None,
        spans_key: str,
        threshold: float,
        allow_overlap: bool,
        cache_gb: float,
        scorer: Callable | None,
        **engine_settings: Any,
    ) -> None:
        models = {} if tok2vec else {"model": model or default_model(str(nlp.lang))}
        super().__init__(nlp, name, models, **engine_settings)
        self._has_default_model = not model
        check_probability("threshold", threshold)
        self.plan: HeadPlan = head.attrs["plan"]
        if tok2vec and not isinstance(self.plan.reading, States):
            raise KpxError("The attention head reads a frozen model. Leave out tok2vec.")
        if tok2vec and model:
            raise KpxError("tok2vec replaces the setting `model`. Name the model inside tok2vec.")
        self.head, self.tok2vec, self.vocab = head, tok2vec, nlp.vocab
        # All that spaCy's loop updates.
        self.model: Model = noop(head, *([tok2vec] if tok2vec else []))
        self.spans_key, self.scorer, self.allow_overlap = spans_key, scorer, allow_overlap
        self.cfg: dict[str, Any] = {"spans_key": spans_key, "threshold": threshold}
        self._frozen = FrozenFeatures(self.plan.reading)
        self._cache_bytes = int(cache_gb * 1e9)
        self.claim_attr(f"{spans_key}_confidence")
        add_score_extensions(str(self.attr))
        if self.plan.links:
            add_span_getter("members", member_tokens)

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
        self,
        get_examples: Callable | None = None,
        *,
        nlp: Language | None = None,
        corpus: str | None = None,
    ) -> None:
        """With examples, starts a new head. Without, loads the shipped one if it has none.

        A head that learns from plain text first does so on `corpus`, else on the examples.
        """
        sample = list(islice(get_examples(), _SAMPLE_SIZE)) if get_examples else []
        labels, min_words = self._survey(get_examples() if get_examples else [])
        if get_examples and labels:
            width, fingerprint = self._start_encoder(sample)
            facts = HeadFacts(str(self.plan), width, labels, min_words, fingerprint)
            study(head_layer.build_head(self.head, facts), self.nlp, corpus, get_examples())
            weigh_own_scores(self.nlp, self.name, self.spans_key)
        elif len(sample) > 1:  # `nlp.initialize()` makes up a single example
            raise KpxError(
                f"No training Doc has a span in doc.spans[{self.spans_key!r}]. Set spans_key to "
                "the group that holds them, as configs/tagger-keyphrases.cfg does. Keep "
                "gold_preproc and max_length off: they drop spans. Or list "
                f"{self.name!r} in frozen_components."
            )
        elif not self.facts:
            self._load_shipped_head()
        super().initialize()

    def _survey(self, examples: Iterable[Example]) -> tuple[list[str], int]:
        if not self.plan.links:
            return survey(examples, self.spans_key, self.plan.max_words)
        groups = (example.reference.spans.get(self.spans_key, ()) for example in examples)
        return sorted({span.label_ or LABEL for group in groups for span in group}), 1

    def _load_shipped_head(self) -> None:
        lang = str(self.nlp.lang)
        # A model is not loaded only to say that there is no head for it.
        is_of_use = self.models and self.shipped.languages_for(lang)
        self.shipped.load(self.head, lang, self.models["model"].engine if is_of_use else None)

    def _start_encoder(self, sample: list[Example]) -> tuple[int, list[float]]:
        """Its width, and its fingerprint if it is frozen."""
        if self.tok2vec:
            return initialised_width(self.tok2vec, [eg.predicted for eg in sample[:4]]), []
        if self._has_default_model and self.nlp.lang == "en":
            check_language(sample, "en")
        return probe_encoder(self.models["model"].engine, self.plan.reading)

    def score(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        examples = list(examples)
        # spaCy has predicted on the bare text of the references.
        if clues.LAYOUT in self.plan.clues and (docs := clues.hand_over_layout(examples)):
            self.annotate(DocBatch(docs))
        return super().score(examples, **cfg)

    def annotate(self, batch: DocBatch) -> None:
        self.store(batch, self.find(batch))

    def predict(self, docs: Iterable[Doc]) -> Spans:
        self.initialize()
        return self.find(DocBatch(list(docs)))

    def set_annotations(self, docs: Iterable[Doc], scores: Spans) -> None:
        self.store(DocBatch(list(docs)), scores)

    def find(self, batch: DocBatch) -> Spans:
        if not self.plan.links:
            return self.choose(self.score_spans(batch), self.threshold)
        scores = self.score_links(batch)
        chains = best_chains(scores, self.threshold)
        start, end, members = member_bits(chain.members for chain in chains)
        score = np.array([chain.confidence for chain in chains], dtype=np.float32)
        return Found(
            batch.text, start, end, members=members, score=score, label=scores.label[start]
        )

    def store(self, batch: DocBatch, found: Any) -> None:
        labels = [self.labels[number] for number in found.label.astype(int).tolist()]
        batch.store_chunks(self.spans_key, str(self.attr), found, found.score, labels)
        if self.plan.links:
            store_gaps(batch, self.spans_key, found)

    def score_links(self, batch: DocBatch) -> LinkScores:
        if not len(batch.text):
            return LinkScores.empty()
        return link_scores(self.head, batch.text, self._vectors(batch, is_train=False))

    def score_spans(self, batch: DocBatch) -> Found:
        """Every candidate span, whatever the threshold."""
        parts = [(*np.zeros((2, 0), dtype=np.int64), *np.zeros((2, 0), dtype=np.float32))]
        if len(batch.text):
            vectors = self._vectors(batch, is_train=False)
            for rows in self._rows(batch):
                output = self.head.predict((vectors(rows), rows, None))
                columns = rows.spans.start, rows.spans.end, *output
                parts.append(tuple(values[rows.is_own] for values in columns))
        start, end, score, label = map(np.concatenate, zip(*parts, strict=True))
        found = Found(batch.text, start, end, score=score, label=label)
        if self.plan.ranks:
            phrase, best = phrase_numbers(found), np.zeros_like(score)
            np.maximum.at(best, phrase, score)
            return replace(found, score=best[phrase])
        return found

    def choose(self, found: Found, threshold: float) -> Found:
        if self.allow_overlap:
            return found[found.score >= threshold]
        return found[found.best_without_overlap(found.score, threshold)]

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
        if all(token.is_space for example in examples for token in example.predicted):
            return losses
        self.initialize()
        self._frozen.room = self._cache_bytes
        set_dropout_rate(self.model, drop)
        if clues.LAYOUT in self.plan.clues:
            clues.hand_over_layout(examples)
        batch = DocBatch([example.predicted for example in examples])
        gold = self._gold(examples, batch)
        vectors = self._vectors(batch, is_train=True)
        for rows in self._rows(batch, gold.documents):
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

    def _gold(self, examples: Sequence[Example], batch: DocBatch) -> Gold | LinkGold:
        if self.plan.links:
            return LinkGold(examples, batch, self.spans_key, self.labels, self.plan.max_words)
        return Gold(examples, batch, self.spans_key, self.labels)

    def _vectors(self, batch: DocBatch, *, is_train: bool) -> Vectors:
        if self.tok2vec:
            return LearntVectors(self.tok2vec, batch, is_train)
        return partial(self._frozen, self.models["model"].engine)

    def _rows(self, batch: DocBatch, documents: np.ndarray | None = None) -> Iterable[Rows]:
        lengths = range(self.facts.min_words, self.plan.max_words + 1)
        lengths = EACH_WORD if self.plan.links else lengths
        clues.add_columns(batch, self.plan.clues)
        return plan_rows(
            batch.text,
            lengths,
            self.plan.context_words,
            documents,
            with_openings=self.plan.reads_title,
        )
