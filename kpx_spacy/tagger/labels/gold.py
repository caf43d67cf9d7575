"""Labelled files as Docs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from kpx_spacy.errors import KpxError, check_choice
from kpx_spacy.pipeline.language import load_language
from kpx_spacy.readers import CorpusReader
from kpx_spacy.readers.annotated import shared_vocab
from kpx_spacy.readers.files import single_file
from kpx_spacy.readers.source import Source
from kpx_spacy.tagger.labels.keyphrases import mark_keyphrases, named_files
from kpx_spacy.tagger.labels.sentences import SentenceReader

FORMATS = ("keyphrases", "iob", "cupt", "jsonl", "marked")
_BY_SUFFIX = {
    **dict.fromkeys([".cupt", ".conllulex"], "cupt"),
    **dict.fromkeys([".iob", ".iob2", ".bio", ".conll", ".txt", ""], "iob"),
    ".marked": "marked",
}


def read_gold(
    path: Path,
    *,
    format: str | None = None,
    spans_key: str | None = None,
    lang: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    vocab: Vocab | None = None,
    gaps: bool = False,
    files: bool = False,
) -> tuple[list[Doc], Counter[str]]:
    """The Docs of one file with their phrases in `spans[spans_key]`, and what was left out."""
    with single_file(path, "convert one file at a time", encoding) as source:
        format = (format or _detect_format(source)).lower()
        check_choice("format", format, FORMATS)
        if format == "keyphrases":
            left_out: Counter[str] = Counter()
            column = text_column or ("file" if files else None)
            reader = CorpusReader(path, text_column=column, encoding=encoding, verbatim=True)
            texts = named_files(reader, path.parent, encoding) if files else reader
            nlp, documents = load_language(lang, None, texts)
            docs: Iterator[Doc] = mark_keyphrases(documents, nlp, spans_key or format, left_out)
            return list(docs), left_out
        if files:
            raise KpxError("--files needs a table of file names and key phrases.")
        sentences = SentenceReader(
            shared_vocab() if vocab is None else vocab, spans_key or "chunks", gaps=gaps
        )
        return list(getattr(sentences, format)(source)), sentences.left_out


def _detect_format(source: Source) -> str:
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        first = next((line for line in source.lines() if line.strip()), "")
        return "jsonl" if '"mwes":' in first else "keyphrases"
    return _BY_SUFFIX.get(source.suffix, "keyphrases")
