"""What a comparison runs: our methods, the user's trained pipelines, and any other function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kpx_spacy.annotation.annotating import annotate_documents
from kpx_spacy.errors import KpxError
from kpx_spacy.keyphrases.component import KeyphraseRanker
from kpx_spacy.keyphrases.registry import all_methods, check_are_read
from kpx_spacy.tagger.component import PhraseTagger
from kpx_spacy.text.documents import Document

Rankings = list[list[str]]
Function = Callable[[list[str]], Iterable[Iterable[str]]]
"""From texts to the phrases of each, best first."""
Named = str | Path | Language | Function

EVERY_METHOD = "all"


def named_systems(
    methods: Iterable[str | Path] | Mapping[str, Named] | None, paths: Mapping[str, object]
) -> dict[str, Named]:
    """By the name of their row. A string is then one of our methods, and a path a pipeline."""
    known = all_methods()
    usable = [name for name, m in known.items() if not m.needs_file or paths[str(m.setting)]]
    usable.sort(key="default".__ne__)
    if isinstance(methods, str | Path):
        methods = [methods]
    if not isinstance(methods, Mapping):
        given = list(methods or (name for name in usable if not known[name].is_slow))
        each = (usable if name == EVERY_METHOD else [name] for name in given)
        methods = {str(name): name for names in each for name in names}
    if not methods:
        raise KpxError("Name a method to compare.")

    systems = dict(methods)
    for name, system in methods.items():
        if isinstance(system, str | Path) and system not in known:
            if not Path(system, "config.cfg").is_file():
                raise KpxError(
                    f"{str(system)!r} is neither the folder of a pipeline, such as "
                    f"training/model-best, nor one of: {', '.join([*known, EVERY_METHOD])}."
                )
            systems[name] = Path(system)
    check_are_read(paths, [system for system in systems.values() if isinstance(system, str)])
    return systems


def ranker_for(
    method: str, lang: str, paths: Mapping[str, object], settings: dict[str, Any]
) -> Callable[[Sequence[Doc]], Rankings]:
    """It is loaded at once, so that a wrong model or file shows before any method has run."""
    chosen = all_methods()[method]
    own = {name: str(path) for name, path in paths.items() if path and name == chosen.setting}
    if chosen.needs_t5:
        own |= {"model": chosen.default_model(lang), "encoder": settings["model"]}
    nlp = spacy.blank(lang)
    ranker: Any = nlp.add_pipe("keyphrase_ranker", config=settings | own | {"method": method})
    ranker.initialize()
    return lambda docs: [_keyphrases(doc, ranker) for doc in ranker.pipe(docs)]


def whole_system(
    name: str, system: Path | Language | Function, lang: str, engine: dict[str, str]
) -> Callable[[Sequence[Document]], Rankings]:
    """One that tags for itself. A pipeline in a folder is run with the `engine` settings."""
    if not isinstance(system, Path | Language):
        return lambda documents: list(map(list, system([str(d.content) for d in documents])))
    nlp = system if isinstance(system, Language) else _load(system, engine)
    if nlp.lang != lang:
        raise KpxError(f"The pipeline {name} is for {nlp.lang!r}, and the texts are in {lang!r}.")
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, KeyphraseRanker | PhraseTagger)]
    if not pipes:
        raise KpxError(
            f"The pipeline {name} has no phrase_tagger or keyphrase_ranker. To take its tags, "
            "name it with --pipeline."
        )
    # The last one, unless another is there for keyphrases.
    pipe = max(reversed(pipes), key=lambda pipe: str(pipe.attr).startswith("keyphrases"))
    return lambda documents: [_keyphrases(doc, pipe) for doc in annotate_documents(documents, nlp)]


def _load(folder: Path, engine: dict[str, str]) -> Language:
    components = spacy.util.load_config(folder / "config.cfg")["components"]
    overrides = {
        f"components.{name}.{setting}": value
        for name, settings in components.items()
        for setting, value in engine.items()
        if setting in settings
    }
    return spacy.load(folder, config=overrides)


def _keyphrases(doc: Doc, pipe: KeyphraseRanker | PhraseTagger) -> list[str]:
    """A tagger's spans go by their confidence."""
    if isinstance(pipe, KeyphraseRanker):
        return [keyphrase.text for keyphrase in doc._.get(str(pipe.attr))]
    spans = doc.spans[pipe.spans_key]
    order = np.argsort(np.negative(spans.attrs["scores"]), kind="stable")
    return [spans[number].text for number in order.tolist()]
