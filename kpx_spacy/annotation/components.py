"""The components that `kpx annotate` adds to a pipeline."""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language

from kpx_spacy.errors import KpxError, UnfitHead, check_probability, check_range
from kpx_spacy.idioms.dictionary import Dictionary
from kpx_spacy.keyphrases.component import KeyphraseRanker
from kpx_spacy.keyphrases.registry import find_method
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.readers.phrase_lists import read_phrase_list
from kpx_spacy.tagger.component import PhraseTagger
from kpx_spacy.tagger.idioms.component import IdiomTagger
from kpx_spacy.tagger.shipped import has_shipped_head

log = logging.getLogger(__name__)

_LONGEST_CHUNK = 8


def add_components(
    nlp: Language,
    *,
    threshold: float | None = None,
    scored: Literal["none", "chunks", "all"] = "chunks",
    only_idioms: bool = False,
    dictionary: Path | None = None,
    keyphrases: int | None = None,
    method: str | None = None,
    keyphrase_model: str | None = None,
    resources: Mapping[str, Path | None] | None = None,
    **engine: Any,
) -> None:
    """Add idioms, chunks, phraseness for the spans that are `scored`, and keyphrases.

    They replace those of a saved pipeline and take over their models, but a trained tagger stays.
    """
    if not nlp.pipeline:
        # The limit guards a parser's memory; ours grows only with the text.
        nlp.max_length = sys.maxsize
    for pipe in _remove(nlp, "mlm_chunker", "mlm_phraseness"):
        saved = pipe.models["model"]
        engine["model"] = engine.get("model") or saved.source
        engine["adapter"] = engine.get("adapter") or saved.settings["adapter"]
    _add_idiom_tagger(nlp, dictionary, engine, is_needed=only_idioms or bool(dictionary))
    if only_idioms:
        return
    _add_chunker(nlp, threshold, engine)
    if scored != "none":
        spans = {} if scored == "all" else {"spans_key": "chunks", "max_words": _LONGEST_CHUNK}
        nlp.add_pipe("mlm_phraseness", config=spans | engine)
    _add_ranker(nlp, keyphrases, method, keyphrase_model, resources or {}, engine)


def _add_idiom_tagger(
    nlp: Language, dictionary: Path | None, engine: dict[str, Any], *, is_needed: bool
) -> None:
    """The pipeline's own, else the shipped one if it fits the model."""
    entries = read_phrase_list(dictionary) if dictionary else None
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, IdiomTagger) and pipe.spans_key == "idioms":
            if entries:
                pipe.dictionary = Dictionary(entries, str(nlp.lang))
            return
    name = "idiom_tagger_idioms" if "idiom_tagger" in nlp.component_names else "idiom_tagger"
    tagger: Any = nlp.add_pipe("idiom_tagger", name, config={"dictionary": entries} | engine)
    try:
        tagger.initialize()
    except UnfitHead:
        reason = f"The idiom head reads {default_model(str(nlp.lang))}, and no other --model."
        if is_needed:
            raise KpxError(
                f"{reason} Leave that out, or name a --pipeline with your own."
            ) from None
        log.warning("No idioms are marked. %s", reason)
        nlp.remove_pipe(name)


def _add_chunker(nlp: Language, threshold: float | None, engine: dict[str, Any]) -> None:
    """The pipeline's own tagger, else the shipped one where it applies, else `mlm_chunker`."""
    check_probability("--threshold", threshold or 0)
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, PhraseTagger) and pipe.spans_key == "chunks":
            pipe.allow_overlap = False  # Marked text and CoNLL-U cannot show it.
            if threshold is not None:
                pipe.cfg["threshold"] = threshold
            return
    lang = str(nlp.lang)
    has_head = has_shipped_head(lang) and engine.get("model") in (None, default_model(lang))
    factory = "phrase_tagger" if has_head else "mlm_chunker"
    name = f"{factory}_chunks" if factory in nlp.component_names else factory
    nlp.add_pipe(factory, name, config={"threshold": threshold} | engine)


def _add_ranker(
    nlp: Language,
    top_n: int | None,
    method: str | None,
    model: str | None,
    resources: Mapping[str, Path | None],
    engine: dict[str, Any],
) -> None:
    config: dict[str, Any] = {"method": "default"}
    encoder = {name: engine.get(name) for name in ("model", "adapter")}
    t5 = None
    saved: KeyphraseRanker | None = None
    for name, pipe in nlp.components:
        if isinstance(pipe, KeyphraseRanker) and pipe.attr == "keyphrases":
            config = {k: v for k, v in nlp.get_pipe_config(name).items() if k != "factory"}
            sources = {role: slot.source for role, slot in pipe.models.items()}
            encoder = {"model": sources["encoder"], "adapter": config["adapter"]}
            t5, saved = sources.get("t5"), pipe
            nlp.remove_pipe(name)
    if top_n is not None:
        check_range("--keyphrases", top_n, 0)
        config["top_n"] = top_n
    config["method"] = method or config["method"]
    chosen = find_method(config["method"])
    if saved and (setting := saved.ranker.method.setting or "") in saved.models:
        if chosen.resource is saved.ranker.method.resource:
            config[setting] = saved.models[setting].source
        elif chosen.setting != setting:
            config[setting] = None
    config |= {setting: str(path) for setting, path in resources.items() if path}
    if chosen.needs_t5:
        models = encoder | {"encoder": encoder["model"], "model": model or t5}
    else:
        models = {"encoder": None} | ({"model": model, "adapter": None} if model else encoder)
    if top_n != 0:
        nlp.add_pipe("keyphrase_ranker", config=config | engine | models)


def _remove(nlp: Language, *factories: str) -> list[Any]:
    names = [name for name in nlp.component_names if nlp.get_pipe_meta(name).factory in factories]
    return [nlp.remove_pipe(name)[1] for name in names]
