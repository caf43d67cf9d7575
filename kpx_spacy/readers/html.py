"""Web pages: a file is a document."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from kpx_spacy.readers.markup import (
    BLOCK,
    IGNORED,
    INLINE,
    LINE_BREAK,
    PARAGRAPH_BREAK,
    Role,
    TextCollector,
    left_out,
    parse_html,
    roles,
)
from kpx_spacy.readers.source import Source
from kpx_spacy.text.documents import Document

_FURNITURE = left_out("menus, footers and side boxes", PARAGRAPH_BREAK)
_ROLES = {
    **roles("h1 h2 h3 h4 h5 h6 p div section article main header hgroup blockquote pre", BLOCK),
    **roles("ul ol li dl dt dd table tr td th caption figure figcaption address hr", BLOCK),
    **roles("center details summary form fieldset legend", BLOCK),
    **roles("title script style template noscript svg iframe object video audio rt rp", IGNORED),
    **roles("button select textarea", Role(" ", is_text=False)),
    **roles("nav footer aside menu dialog", _FURNITURE),
    "br": Role(LINE_BREAK),
    "del": left_out("deleted passages"),
}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search"}
_INVISIBLE = re.compile(r"display\s*:\s*none")
_META = {
    "title": "//title",
    "author": "//meta[@name='author']/@content",
    "date": "//meta[@name='date' or @property='article:published_time']/@content",
}


def read(source: Source) -> Iterator[Document]:
    root = parse_html(source.read_text())
    meta = {name: root.xpath(f"normalize-space({path})") for name, path in _META.items()}
    text = page_text(root, source.log.left_out)
    yield Document(source.name, text, {name: str(value) for name, value in meta.items() if value})


def page_text(root: etree._Element, counts: Counter[str]) -> str:
    for preformatted in root.iter("pre"):
        for element in preformatted.iter():
            element.text = element.text and element.text.replace("\n", LINE_BREAK)
            if element is not preformatted:
                element.tail = element.tail and element.tail.replace("\n", LINE_BREAK)
    has_content_area = bool(root.xpath("//main | //article"))
    return TextCollector(lambda element: _role(element, has_content_area), counts).text_of(root)


def _role(element: etree._Element, has_content_area: bool) -> Role:
    tag = element.tag
    if element.get("role") in _FURNITURE_ROLES:
        return _FURNITURE
    if (
        tag == "header"
        and has_content_area
        and not element.xpath("ancestor::main | ancestor::article")
    ):
        return _FURNITURE
    if tag != "body" and (
        "hidden" in element.attrib or _INVISIBLE.search(element.get("style", ""))
    ):
        return left_out("hidden passages")
    if tag == "pre" and element.find("code") is not None:
        return left_out("code blocks", PARAGRAPH_BREAK)
    if tag == "sup" and element.xpath("(a | parent::a)[starts-with(@href, '#')]"):
        return left_out("footnote marks")
    return _ROLES.get(tag, INLINE)
