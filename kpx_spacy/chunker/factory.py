"""The entry point of `mlm_chunker`. spaCy imports this for every pipeline, so it is light."""

from collections.abc import Callable
from contextlib import suppress

from spacy.language import Language
from spacy.pipeline import Pipe

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.pipeline.extensions import add_score_extensions
from kpx_spacy.pipeline.factory import ENGINE_DEFAULTS

with suppress(KpxError):
    add_score_extensions("chunks_confidence")


@Language.factory(
    "mlm_chunker",
    assigns=["doc.spans", "span._.chunks_confidence", "doc._.chunks_confidence"],
    default_config={
        "model": None,
        "spans_key": "chunks",
        "threshold": None,
        "scorer": {"@scorers": "kpx.chunk_scorer.v1"},
        **ENGINE_DEFAULTS,
    },
    default_score_weights={"spans_chunks_f": 1.0, "spans_chunks_p": 0.0, "spans_chunks_r": 0.0},
)
def make_chunker(
    nlp: Language,
    name: str,
    model: str | None,
    spans_key: str,
    threshold: float | None,
    scorer: Callable | None,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.chunker.component import Chunker

    return Chunker(
        nlp,
        name,
        model=model or default_model(str(nlp.lang)),
        spans_key=spans_key,
        threshold=threshold,
        scorer=scorer,
        adapter=adapter,
        device=device,
        precision=precision,
    )
