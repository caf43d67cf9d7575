"""The ranking methods by name. Users add their own here, or by an entry point."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import catalogue
import numpy as np

from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.keyphrases import methods as built_in
from kpx_spacy.keyphrases.resources.resource import Resource
from kpx_spacy.mlm.defaults import default_encoder
from kpx_spacy.wording import listed

Scorer = Callable[..., Iterable[np.ndarray]]
"""From documents that have candidates, and an `Encoder`, to a score for each of their phrases."""

_methods = catalogue.create("kpx_spacy", "keyphrase_methods", entry_points=True)


@dataclass(frozen=True)
class Method:
    score: Scorer
    english_model: str | None = None  # in place of the sentence encoder
    needs_t5: bool = False  # then `score` gets a `Seq2Seq`, not an `Encoder`
    resource: type[Resource] | None = None  # then `score` also gets one of these
    is_slow: bool = False  # then a comparison runs it only when asked to

    def default_model(self, lang: str) -> str:
        fits = lang == "en" or self.needs_t5
        return self.english_model if self.english_model and fits else default_encoder(lang)

    @property
    def setting(self) -> str | None:
        """The one that names its resource."""
        return self.resource.setting if self.resource else None

    @property
    def needs_file(self) -> bool:
        return self.resource is not None and self.resource.is_required


def register_method(name: str, **settings: Any) -> Callable[[Scorer], Scorer]:
    """A decorator that makes a function a `method` of `keyphrase_ranker`."""

    def register(score: Scorer) -> Scorer:
        _methods.register(name, func=Method(score, **settings))
        return score

    return register


def all_methods() -> dict[str, Method]:
    for module in iter_modules(built_in.__path__):
        import_module(f"{built_in.__name__}.{module.name}")
    return _registered()


def _registered() -> dict[str, Method]:
    found = sorted(_methods.get_all().items())
    return {name: entry if isinstance(entry, Method) else Method(entry) for name, entry in found}


def find_method(name: str) -> Method:
    # The default starts without what only the others import.
    import_module(f"{built_in.__name__}.default")
    methods = _registered() if name == "default" else all_methods()
    check_choice("keyphrase method", name, methods)
    return methods[name]


def check_are_read(paths: Mapping[str, object], names: Sequence[str]) -> None:
    """Refuse a collection, citations or a graph that none of these methods would look at."""
    for setting in (setting for setting, path in paths.items() if path):
        readers = [name for name, method in all_methods().items() if method.setting == setting]
        if set(readers).isdisjoint(names):
            raise KpxError(
                f'"{setting}" serves only {listed(readers)}. Choose such a method, or leave it out.'
            )
