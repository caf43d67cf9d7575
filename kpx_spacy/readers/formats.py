"""Which module reads which file."""

import importlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.source import TOO_DEEP, UNREADABLE, BrokenFile, NotCorpus, Source
from kpx_spacy.text.documents import Document

# Modules are named, not imported, so that a parser loads only when its format is met.
_SUFFIXES = {
    "plain_text": ".txt .text",
    "json_records": ".jsonl .ndjson .json",
    "tables": ".csv .tsv .tab .xlsx .xlsm .xls .ods",
    "parquet": ".parquet",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
    "docx": ".docx",
    "odt": ".odt",
    "rtf": ".rtf",
    "pdf": ".pdf",
    "epub": ".epub",
    "subtitles": ".srt .vtt",
    "tei": ".xml .tei",
    "conllu": ".conllu .conllup .cupt .conll",
    "vertical": ".vert .vrt .vertical",
    "docbin": ".spacy",
}
_MODULES = {suffix: module for module, listed in _SUFFIXES.items() for suffix in listed.split()}
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?", re.IGNORECASE)


def read_source(source: Source) -> Iterator[Document]:
    try:
        yield from importlib.import_module(f"{__package__}.{_module_for(source)}").read(source)
    except NotCorpus as error:
        if not source.found_in_folder:
            raise KpxError(f"Cannot read {source.location} as a corpus: {error}.") from None
        source.pass_over(str(error))
    except BrokenFile as error:
        source.report_broken(error.line, str(error))
    except RecursionError:
        source.report_broken(None, TOO_DEEP)
    except UNREADABLE as error:
        source.report_broken(None, f"the file cannot be read to its end ({error})")


def is_markup(source: Source) -> bool:
    return _MODULES.get(source.suffix) in (
        "markdown",
        "html",
        "docx",
        "odt",
        "rtf",
        "pdf",
        "epub",
        "tei",
    )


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
