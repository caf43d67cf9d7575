"""The entry points. spaCy imports this for every pipeline, so the components load on demand."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.training import Example
from spacy.util import registry

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.pipeline.extensions import (
    add_score_extensions,
    add_word_extension,
)
from kpx_spacy.pipeline.span_groups import merge_group

ENGINE_DEFAULTS = {"adapter": None, "device": "auto", "precision": "auto"}

# A process that only loads annotated Docs can read them too. If another package has taken one
# of these names, that is an error only once our component is added.
with suppress(KpxError):
    add_score_extensions("phraseness")
    add_word_extension("phraseness_pieces")
with suppress(KpxError):
    add_score_extensions("keyness")


@Language.factory(
    "mlm_phraseness",
    assigns=["doc._.phraseness", "span._.phraseness", "token._.phraseness_pieces"],
    default_config={
        "model": None,
        "max_words": 6,
        "measure": "npmi",
        "direction": "both",
        "subphrases": "none",
        "spans_key": None,
        "attr": "phraseness",
        **ENGINE_DEFAULTS,
    },
)
def make_phraseness(
    nlp: Language,
    name: str,
    model: str | None,
    max_words: int,
    measure: str,
    direction: str,
    subphrases: str,
    spans_key: str | None,
    attr: str,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.mlm.evidence import Phraseness
    from kpx_spacy.pipeline.phraseness import PhrasenessScorer

    return PhrasenessScorer(
        nlp,
        name,
        model=model or default_model(str(nlp.lang)),
        phraseness=Phraseness(measure, direction, subphrases),
        max_words=max_words,
        spans_key=spans_key,
        attr=attr,
        adapter=adapter,
        device=device,
        precision=precision,
    )


@Language.factory(
    "mlm_keyness",
    assigns=["doc._.keyness", "span._.keyness"],
    default_config={
        "foreground": None,
        "background": None,
        "max_words": 6,
        "measure": "ideal",
        "attr": "keyness",
        **ENGINE_DEFAULTS,
    },
)
def make_keyness(
    nlp: Language,
    name: str,
    foreground: str | None,
    background: str | None,
    max_words: int,
    measure: str,
    attr: str,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.mlm.keyness_evidence import Keyness, default_background
    from kpx_spacy.pipeline.keyness import KeynessScorer

    if not foreground:
        raise KpxError(
            'mlm_keyness needs the setting "foreground": a masked model that was trained further '
            "on your corpus. `kpx finetune CORPUS --out MODEL_DIR` makes one."
        )
    return KeynessScorer(
        nlp,
        name,
        foreground=foreground,
        background=background or default_background(foreground, str(nlp.lang)),
        keyness=Keyness(measure),
        max_words=max_words,
        attr=attr,
        adapter=adapter,
        device=device,
        precision=precision,
    )


@Language.factory(
    "merge_chunks", requires=["doc.spans"], retokenizes=True, default_config={"spans_key": "chunks"}
)
def make_merge_chunks(nlp: Language, name: str, spans_key: str) -> Callable:
    return partial(merge_group, spans_key=spans_key)


def score_chunks(
    examples: Iterable[Example], *, spans_key: str = "chunks", **cfg: Any
) -> dict[str, Any]:
    """Precision, recall and F-score of exact spans, whatever their labels."""
    return Scorer.score_spans(
        examples,
        f"spans_{spans_key}",
        getter=lambda doc, _: doc.spans.get(spans_key, []),
        has_annotation=lambda doc: spans_key in doc.spans,
        labeled=False,
        allow_overlap=True,
    )


@registry.scorers("kpx.chunk_scorer.v1")
def make_chunk_scorer() -> Callable:
    return score_chunks
