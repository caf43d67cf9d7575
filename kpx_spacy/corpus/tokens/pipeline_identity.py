"""What decides a spaCy pipeline's tokens and tags, and whether a copy of it would do the same."""

import hashlib
import os
from contextlib import suppress
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import get_current_ops

from kpx_spacy import __version__


def fingerprint(nlp: Language) -> bytes:
    """A hash of its rules, settings and weights. It never repeats if some of them are hidden."""
    parts = [f"{__version__} {spacy.about.__version__}".encode(), nlp.config.to_bytes()]
    for step in _steps(nlp):
        parts += _module(step).encode(), _state(step)
    return hashlib.blake2b(b"".join(parts)).digest()


def can_be_copied(nlp: Language) -> bool:
    """Other components than spaCy's own may need extensions, files or devices of this process."""
    is_on_cpu = not nlp.pipeline or get_current_ops().device_type == "cpu"
    # Pickling a tokenizer forgets this setting.
    keeps_settings = getattr(nlp.tokenizer, "faster_heuristics", True)
    return is_on_cpu and keeps_settings and all(map(_is_spacys, _steps(nlp)))


def _steps(nlp: Language) -> list[Any]:
    return [nlp.tokenizer, *(pipe for _, pipe in nlp.pipeline)]


def _module(step: Any) -> str:
    return getattr(step, "__module__", None) or type(step).__module__


def _is_spacys(step: Any) -> bool:
    return _module(step).startswith("spacy.")


def _state(step: Any) -> bytes:
    if _is_spacys(step) and not hasattr(step, "to_bytes"):
        return b""
    # Such as a plain function, or a tokenizer whose rules are functions.
    with suppress(AttributeError):
        if (state := step.to_bytes(exclude=["vocab"])) or _is_spacys(step):
            return state
    return os.urandom(16)
