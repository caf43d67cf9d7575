"""Markdown: a file is a document, and its front matter is metadata."""

import re
from collections.abc import Iterator

import yaml
from markdown_it import MarkdownIt

from kpx_spacy.readers.html import page_document
from kpx_spacy.readers.markup import parse_html
from kpx_spacy.readers.records import flat_meta
from kpx_spacy.readers.source import BrokenFile, Source
from kpx_spacy.text.documents import Document

# Past its own limit the parser drops text without a word. Python's comes first, and is reported.
_OPTIONS = {"maxNesting": 10_000}
# Indented paragraphs in a corpus are prose far more often than code, which is fenced.
_MARKDOWN = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"]).disable("code")
_MAX_ALIASES = 10
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\r?\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL
)


def read(source: Source) -> Iterator[Document]:
    meta, body = _split_front_matter(source.read_text())
    page = parse_html(_MARKDOWN.render(body))
    yield page_document(source, page, meta)


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        # Each alias can double what the fields unfold to.
        if sum(isinstance(token, yaml.AliasToken) for token in yaml.scan(found[1])) > _MAX_ALIASES:
            raise BrokenFile(f"the front matter has more than {_MAX_ALIASES} aliases")
        fields = yaml.load(found[1], yaml.BaseLoader)  # every value stays the string that it is
    except yaml.YAMLError as error:
        raise BrokenFile(f"the front matter is not YAML ({' '.join(str(error).split())})") from None
    return (flat_meta(fields), text[found.end() :]) if isinstance(fields, dict) else ({}, text)
