"""The entry point of `idiom_tagger`. The component loads late."""

from collections.abc import Callable
from contextlib import suppress

from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

import kpx_spacy.tagger.factory  # noqa: F401
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.extensions import add_score_extensions, add_span_getter
from kpx_spacy.pipeline.factory import ENGINE_DEFAULTS
from kpx_spacy.tagger.idioms.labels import citation

DEFAULT_THRESHOLD = 0.5

# For a process that only loads tagged Docs.
with suppress(KpxError):
    add_score_extensions("idioms_confidence")
    add_span_getter("citation", citation)


@Language.factory(
    "idiom_tagger",
    assigns=[
        "doc.spans",
        "span._.members",
        "span._.citation",
        "span._.idioms_confidence",
        "doc._.idioms_confidence",
    ],
    default_config={
        "model": None,
        "head": {"@architectures": "kpx.IdiomHead.v1"},
        "tok2vec": None,
        "spans_key": "idioms",
        "threshold": None,
        "dictionary": None,
        "cache_gb": 4.0,
        "scorer": {"@scorers": "kpx.member_scorer.v1"},
        **ENGINE_DEFAULTS,
    },
    default_score_weights={
        "spans_idioms_f": 0.5,
        "spans_idioms_exact_f": 0.5,
        "spans_idioms_p": 0.0,
        "spans_idioms_r": 0.0,
    },
)
def make_idiom_tagger(
    nlp: Language,
    name: str,
    model: str | None,
    head: Model,
    tok2vec: Model | None,
    spans_key: str,
    threshold: float | None,
    dictionary: str | list[str] | None,
    cache_gb: float,
    scorer: Callable | None,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.tagger.idioms.component import IdiomTagger

    add_span_getter("citation", citation)
    return IdiomTagger(
        nlp,
        name,
        model=model,
        head=head,
        tok2vec=tok2vec,
        spans_key=spans_key,
        threshold=DEFAULT_THRESHOLD if threshold is None else threshold,
        dictionary=dictionary,
        cache_gb=cache_gb,
        scorer=scorer,
        adapter=adapter,
        device=device,
        precision=precision,
    )
