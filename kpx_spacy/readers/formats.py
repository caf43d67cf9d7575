"""Which module reads which file."""

import importlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from kpx_spacy.readers.rows import SPREADSHEET_SUFFIXES
from kpx_spacy.readers.source import NotCorpus, Source
from kpx_spacy.text.documents import Document

# Modules are named, not imported, so that a parser loads only when its format is met.
_SUFFIXES = {
    "plain_text": ".txt .text",
    "json_records": ".jsonl .ndjson .json",
    "tables": " ".join([".csv .tsv .tab", *SPREADSHEET_SUFFIXES]),
    "parquet": ".parquet",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
    "docx": ".docx",
    "tei": ".xml .tei",
    "conllu": ".conllu .conllup .cupt .conll",
    "vertical": ".vert .vrt .vertical",
    "docbin": ".spacy",
}
_MODULES = {suffix: module for module, listed in _SUFFIXES.items() for suffix in listed.split()}
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?", re.IGNORECASE)


def read_source(source: Source) -> Iterator[Document]:
    return importlib.import_module(f"{__package__}.{_module_for(source)}").read(source)


def is_markup(source: Source) -> bool:
    return _MODULES.get(source.suffix) in ("markdown", "html", "docx", "tei")


def _module_for(source: Source) -> str:
    if source.found_in_folder and _ABOUT_THE_CORPUS.fullmatch(PurePosixPath(source.name).name):
        raise NotCorpus("a note about the corpus")
    if not source.suffix and not source.found_in_folder:
        return "plain_text"
    if source.suffix in _MODULES:
        return _MODULES[source.suffix]
    if source.found_in_folder:
        raise NotCorpus("not a format that kpx reads")
    raise NotCorpus(f"kpx reads no {source.suffix} files; save it as one of {', '.join(_MODULES)}")
