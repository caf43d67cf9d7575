"""The components that `kpx annotate` adds to a pipeline."""

import sys
from typing import Any

from spacy.language import Language

from kpx_spacy.errors import check_range
from kpx_spacy.keyphrases.registry import find_method


def add_components(
    nlp: Language,
    *,
    threshold: float | None = None,
    all_spans: bool = False,
    keyphrases: int | None = None,
    method: str | None = None,
    keyphrase_model: str | None = None,
    **engine: Any,
) -> None:
    """Add a chunker, phraseness for its chunks or for every span, and keyphrases.

    They replace those of a saved pipeline, and take over their models.
    """
    if not nlp.pipeline:
        # The limit guards a parser's memory; ours grows only with the text.
        nlp.max_length = sys.maxsize
    for pipe in _remove(nlp, "mlm_chunker", "mlm_phraseness"):
        saved = pipe.models["model"]
        engine["model"] = engine.get("model") or saved.source
        engine["adapter"] = engine.get("adapter") or saved.settings["adapter"]
    nlp.add_pipe("mlm_chunker", config={"threshold": threshold} | engine)
    nlp.add_pipe("mlm_phraseness", config={"spans_key": None if all_spans else "chunks"} | engine)
    _add_ranker(nlp, keyphrases, method, keyphrase_model, engine)


def _add_ranker(
    nlp: Language, top_n: int | None, method: str | None, model: str | None, engine: dict[str, Any]
) -> None:
    config: dict[str, Any] = {"method": "default"}
    encoder = {name: engine.get(name) for name in ("model", "adapter")}
    t5 = None
    for name, pipe in nlp.components:
        if nlp.get_pipe_meta(name).factory == "keyphrase_ranker" and pipe.attr == "keyphrases":
            config = {k: v for k, v in nlp.get_pipe_config(name).items() if k != "factory"}
            sources = {role: slot.source for role, slot in pipe.models.items()}
            encoder = {"model": sources["encoder"], "adapter": config["adapter"]}
            t5 = sources.get("t5")
            nlp.remove_pipe(name)
    if top_n is not None:
        check_range("--keyphrases", top_n, 0)
        config["top_n"] = top_n
    config["method"] = method or config["method"]
    if find_method(config["method"]).needs_t5:
        models = encoder | {"encoder": encoder["model"], "model": model or t5}
    else:
        models = {"encoder": None} | ({"model": model, "adapter": None} if model else encoder)
    if top_n != 0:
        nlp.add_pipe("keyphrase_ranker", config=config | engine | models)


def _remove(nlp: Language, *factories: str) -> list[Any]:
    names = [name for name in nlp.component_names if nlp.get_pipe_meta(name).factory in factories]
    return [nlp.remove_pipe(name)[1] for name in names]
