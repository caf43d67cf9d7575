"""The ranking methods by name. Users add their own here, or by an entry point."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import catalogue
import numpy as np

from kpx_spacy.errors import check_choice
from kpx_spacy.keyphrases.candidates import Candidates
from kpx_spacy.mlm.defaults import default_encoder

Scorer = Callable[[Sequence[Candidates], Any], Iterable[np.ndarray]]
"""From documents that have candidates, and an `Encoder`, to a score for each of their phrases."""

_methods = catalogue.create("kpx_spacy", "keyphrase_methods", entry_points=True)


@dataclass(frozen=True)
class Method:
    score: Scorer
    english_model: str | None = None  # in place of the sentence encoder
    needs_t5: bool = False  # then `score` gets a `Seq2Seq`, not an `Encoder`

    def default_model(self, lang: str) -> str:
        fits = lang == "en" or self.needs_t5
        return self.english_model if self.english_model and fits else default_encoder(lang)


def register_method(name: str, **settings: Any) -> Callable[[Scorer], Scorer]:
    """A decorator that makes a function a `method` of `keyphrase_ranker`."""

    def register(score: Scorer) -> Scorer:
        _methods.register(name, func=Method(score, **settings))
        return score

    return register


def all_methods() -> dict[str, Method]:
    import kpx_spacy.keyphrases.methods  # noqa: F401

    found = sorted(_methods.get_all().items())
    return {name: entry if isinstance(entry, Method) else Method(entry) for name, entry in found}


def find_method(name: str) -> Method:
    methods = all_methods()
    check_choice("keyphrase method", name, methods)
    return methods[name]
