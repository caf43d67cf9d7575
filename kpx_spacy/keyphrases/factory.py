"""The entry point of `keyphrase_ranker`. spaCy imports this for every pipeline, so it is light."""

from contextlib import suppress

from spacy.language import Language
from spacy.pipeline import Pipe

from kpx_spacy.errors import KpxError
from kpx_spacy.pipeline.extensions import add_keyphrase_extension
from kpx_spacy.pipeline.factory import ENGINE_DEFAULTS

# So that a process that only loads annotated Docs can read them.
with suppress(KpxError):
    add_keyphrase_extension("keyphrases")


@Language.factory(
    "keyphrase_ranker",
    assigns=["doc._.keyphrases", "doc.spans"],
    default_config={
        "method": "default",
        "top_n": 15,
        "diversity": 0.0,
        "max_words": 5,
        "stop_phrases": [],
        "attr": "keyphrases",
        "model": None,
        "encoder": None,
        "collection": None,
        "citations": None,
        "graph": None,
        **ENGINE_DEFAULTS,
    },
)
def make_keyphrase_ranker(
    nlp: Language,
    name: str,
    method: str,
    top_n: int,
    diversity: float,
    max_words: int,
    stop_phrases: list[str],
    attr: str,
    model: str | None,
    encoder: str | None,
    collection: str | None,
    citations: str | None,
    graph: str | None,
    adapter: str | None,
    device: str,
    precision: str,
) -> Pipe:
    from kpx_spacy.keyphrases.component import KeyphraseRanker
    from kpx_spacy.keyphrases.ranking import Ranker

    ranker = Ranker(
        method,
        str(nlp.lang),
        nlp.Defaults.stop_words,
        stop_phrases=stop_phrases,
        top_n=top_n,
        diversity=diversity,
        max_words=max_words,
    )
    return KeyphraseRanker(
        nlp,
        name,
        ranker,
        model=model,
        encoder=encoder,
        paths={"collection": collection, "citations": citations, "graph": graph},
        attr=attr,
        adapter=adapter,
        device=device,
        precision=precision,
    )
