"""EPUB: a book is a document, read in the order of its spine."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from lxml import etree

from kpx_spacy.readers.html import page_text
from kpx_spacy.readers.markup import parse_html, xml_part
from kpx_spacy.readers.source import BrokenFile, Source
from kpx_spacy.readers.unpacking import office_archive
from kpx_spacy.text.documents import Document

_META = {"title": "title", "author": "creator", "date": "date", "language": "language"}
_APPARATUS = ("toc", "cover", "copyright-page", "index")


def read(source: Source) -> Iterator[Document]:
    counts = source.log.left_out
    with office_archive(source, "EPUB", etree.XMLSyntaxError) as archive:
        container = xml_part(archive, "META-INF/container.xml")
        path = container.xpath("string(//*[local-name() = 'rootfile']/@full-path)")
        package = xml_part(archive, path)
        pages, apparatus = _pages(package, posixpath.dirname(path))
        counts["title pages, cast lists and indexes"] += len(apparatus)
        if "META-INF/encryption.xml" in archive.namelist():  # It may list only fonts.
            locked = xml_part(archive, "META-INF/encryption.xml").xpath("//@URI")
            if {*map(unquote, locked)} & {*pages}:
                raise BrokenFile("it is locked by its seller (DRM)")
        parts = (replace(source, open=partial(archive.open, page)) for page in pages)
        texts = [page_text(parse_html(part.read_text()), counts) for part in parts]
    meta = {key: package.findtext(f".//{{*}}{name}", "").strip() for key, name in _META.items()}
    text = "\n\n".join(filter(None, texts))
    yield Document(source.name, text, {key: value for key, value in meta.items() if value})


def _pages(package: etree._Element, folder: str) -> tuple[list[str], list[str]]:
    """The spine's files that are the text, and those that are the cover or contents."""
    items = {item.get("id"): item for item in package.iter("{*}item")}
    guide = package.iter("{*}reference")
    # A link into a file marks only a part of it, and equals no item's.
    not_text = {link.get("href") for link in guide if link.get("type") in _APPARATUS}
    pages: dict[str, None] = {}  # each once, in order
    apparatus: dict[str, None] = {}
    for entry in package.iter("{*}itemref"):
        item = items[entry.get("idref")]
        href = item.get("href", "")
        is_text = "html" in item.get("media-type", "html") and href not in not_text
        is_text &= entry.get("linear") != "no" and "nav" not in item.get("properties", "").split()
        path = posixpath.normpath(posixpath.join(folder, unquote(href)))
        (pages if is_text else apparatus)[path] = None
    return list(pages), list(apparatus)
