"""The entry point of `phrase_tagger`, and the functions that its configs name. They load late."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry
from thinc.api import Model

import kpx_spacy.tagger.architectures
import kpx_spacy.tagger.keyphrase_architectures  # noqa: F401
from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.extensions import add_score_extensions, add_span_getter
from kpx_spacy.pipeline.factory import ENGINE_DEFAULTS
from kpx_spacy.tagger.gaps import member_tokens

# Best for the shipped head's recipe on a held-out part of its training data.
DEFAULT_THRESHOLD = 0.25

# For a process that only loads tagged Docs.
with suppress(KpxError):
    add_span_getter("members", member_tokens)
for _key in ("chunks", "keyphrases"):
    with suppress(KpxError):
        add_score_extensions(f"{_key}_confidence")


@registry.augmenters("kpx.untidy_copies.v1")
def make_untidy_copies(level: float) -> Callable:
    from kpx_spacy.tagger.augmenting import with_untidy_copy

    return partial(with_untidy_copy, level=level)


@registry.misc("kpx.fitting_windows.v1")
def make_fitting_windows(max_bytes: int = 500) -> Callable:
    from kpx_spacy.tagger.windows import fitting_windows

    return partial(fitting_windows, max_bytes=max_bytes)


@registry.scorers("kpx.keyphrase_scorer.v1")
def make_keyphrase_scorer() -> Callable:
    from kpx_spacy.tagger.scoring import score_keyphrases

    return score_keyphrases


@registry.scorers("kpx.member_scorer.v1")
def make_member_scorer() -> Callable:
    from kpx_spacy.tagger.scoring import score_members

    return score_members


@Language.factory(
    "phrase_tagger",
    assigns=["doc.spans", "span._.chunks_confidence", "doc._.chunks_confidence"],
    default_config={
        "model": None,
        "head": {"@architectures": "kpx.SpanHead.v1"},
        "tok2vec": None,
        "spans_key": "chunks",
        "threshold": None,
        "allow_overlap": False,
        "cache_gb": 4.0,
        "scorer": {"@scorers": "kpx.chunk_scorer.v1"},
        **ENGINE_DEFAULTS,
    },
    default_score_weights={"spans_chunks_f": 1.0, "spans_chunks_p": 0.0, "spans_chunks_r": 0.0},
)
def make_phrase_tagger(
    nlp: Language,
    name: str,
    model: str | None,
    head: Model,
    tok2vec: Model | None,
    spans_key: str,
    threshold: float | None,
    allow_overlap: bool,
    cache_gb: float,
    scorer: Callable | None,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.tagger.component import PhraseTagger

    return PhraseTagger(
        nlp,
        name,
        model=model,
        head=head,
        tok2vec=tok2vec,
        spans_key=spans_key,
        threshold=DEFAULT_THRESHOLD if threshold is None else threshold,
        allow_overlap=allow_overlap,
        cache_gb=cache_gb,
        scorer=scorer,
        adapter=adapter,
        device=device,
        precision=precision,
    )
