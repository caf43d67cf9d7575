"""Idioms, patterns and key phrases from masked language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kpx_spacy.api import rank_corpus
    from kpx_spacy.corpus.documents import Document
    from kpx_spacy.corpus.results.finished_run import Results
    from kpx_spacy.corpus.training.finetuning import finetune_corpus
    from kpx_spacy.errors import KpxError
    from kpx_spacy.thesis import thesis_tables

__version__ = "0.1.0"
__all__ = ["Document", "KpxError", "Results", "finetune_corpus", "rank_corpus", "thesis_tables"]

# spaCy imports this package for every pipeline, so the public names load on first use.
_HOMES = {
    "Document": "corpus.documents",
    "KpxError": "errors",
    "Results": "corpus.results.finished_run",
    "finetune_corpus": "corpus.training.finetuning",
    "rank_corpus": "api",
    "thesis_tables": "thesis",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
