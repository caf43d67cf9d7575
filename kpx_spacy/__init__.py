"""Idioms, patterns and key phrases from masked language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kpx_spacy.api import rank_corpus as rank_corpus
    from kpx_spacy.corpus.finetuning import finetune_corpus as finetune_corpus
    from kpx_spacy.corpus.results import Results as Results
    from kpx_spacy.errors import KpxError as KpxError
    from kpx_spacy.evaluation.comparing import compare_methods as compare_methods
    from kpx_spacy.evaluation.documents import evaluate_documents as evaluate_documents
    from kpx_spacy.evaluation.ranked import evaluate_ranking as evaluate_ranking
    from kpx_spacy.keyphrases.registry import register_method as register_method
    from kpx_spacy.mlm.finetune.settings import FinetuneSettings as FinetuneSettings
    from kpx_spacy.pipeline.slots import span_slots as span_slots
    from kpx_spacy.readers import CorpusReader as CorpusReader
    from kpx_spacy.readers.selection import Selection as Selection
    from kpx_spacy.report.exports import export as export
    from kpx_spacy.report.exports import ruler_patterns as ruler_patterns
    from kpx_spacy.store.tsv import read_tsv as read_tsv
    from kpx_spacy.text.documents import Document as Document
    from kpx_spacy.thesis import thesis_tables as thesis_tables

__version__ = "0.2.0"

# spaCy imports this package for every pipeline, so the public names load on first use.
_HOMES = {
    "CorpusReader": "readers",
    "Document": "text.documents",
    "FinetuneSettings": "mlm.finetune.settings",
    "KpxError": "errors",
    "Results": "corpus.results",
    "Selection": "readers.selection",
    "compare_methods": "evaluation.comparing",
    "evaluate_documents": "evaluation.documents",
    "evaluate_ranking": "evaluation.ranked",
    "export": "report.exports",
    "finetune_corpus": "corpus.finetuning",
    "rank_corpus": "api",
    "read_tsv": "store.tsv",
    "register_method": "keyphrases.registry",
    "ruler_patterns": "report.exports",
    "span_slots": "pipeline.slots",
    "thesis_tables": "thesis",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
