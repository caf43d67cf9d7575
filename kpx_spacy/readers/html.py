"""Web pages, each of which is a document, and the articles in a Swissdox@LiRI table."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from lxml import etree

from kpx_spacy.readers import markup
from kpx_spacy.readers.markup import BLOCK, IGNORED, INLINE, NEW_LINE, Role, left_out, roles
from kpx_spacy.readers.source import Source
from kpx_spacy.text.documents import Document

_FURNITURE = left_out("menus, footers and side boxes", BLOCK)
_ROLES = {
    **roles("h1 h2 h3 h4 h5 h6 p div section article main header hgroup blockquote pre", BLOCK),
    **roles("ul ol li dl dt dd table tr td th caption figure figcaption address hr", BLOCK),
    **roles("center details summary form fieldset legend", BLOCK),
    **roles("title script style template noscript svg iframe object video audio rt rp", IGNORED),
    **roles("button select textarea", Role(" ", is_text=False)),
    **roles("nav footer aside menu dialog", _FURNITURE),
    "br": NEW_LINE,
    "del": left_out("deleted passages"),
}
_SWISSDOX_ROLES = {
    # Paragraphs, leads, crossheadings, legends and boxes.
    **roles("p ld zt lg ka div li tr td th h1 h2 h3 h4", BLOCK),
    **roles("au ur", left_out("author lines", BLOCK)),
    "br": NEW_LINE,
}
_BOOK_ROLES = {
    **roles("footnote footnotes endnote endnotes rearnote rearnotes", left_out("notes", BLOCK)),
    **roles("toc index landmarks page-list", left_out("tables of contents and indexes", BLOCK)),
    "noteref": left_out("footnote marks"),
    "pagebreak": left_out("page numbers"),
}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search"}
_IN_CONTENT_AREA = "ancestor::main | ancestor::article"
_INVISIBLE = re.compile(r"display\s*:\s*none")
_LOOKS = {
    "h1": "title",
    **dict.fromkeys(["h2", "h3", "h4", "h5", "h6"], "heading"),
    **dict.fromkeys(["b", "strong"], "bold"),
    **dict.fromkeys(["i", "em", "cite", "dfn"], "italic"),
    **dict.fromkeys(["u", "mark"], "underline"),
    **dict.fromkeys(["li", "dt", "dd"], "list"),
    **dict.fromkeys(["td", "th"], "table"),
}
_STYLE_LOOKS = {
    "bold": re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE),
    "italic": re.compile(r"font-style\s*:\s*(italic|oblique)", re.IGNORECASE),
    "underline": re.compile(r"text-decoration(-line)?\s*:\s*underline", re.IGNORECASE),
}
_META = {
    "title": "//title",
    "author": "//meta[@name='author']/@content",
    "date": "//meta[@name='date' or @property='article:published_time']/@content",
}


def read(source: Source) -> Iterator[Document]:
    root = markup.parse_html(source.read_text())
    meta = {name: root.xpath(f"normalize-space({path})") for name, path in _META.items()}
    yield page_document(source, root, {name: str(value) for name, value in meta.items() if value})


def page_document(source: Source, root: etree._Element, meta: dict[str, str]) -> Document:
    collector = _collector(root, source.log.left_out)
    text, layout = collector.text_and_layout(root, _looks if source.wants_layout else None)
    return Document(source.name, text, meta, layout)


def page_text(root: etree._Element, counts: Counter[str]) -> str:
    return _collector(root, counts).text_of(root)


def _looks(element: etree._Element) -> Iterator[str]:
    if look := _LOOKS.get(element.tag):
        yield look
    if element.tag == "a" and "href" in element.attrib:
        yield "link"
    if style := element.get("style"):
        yield from (look for look, pattern in _STYLE_LOOKS.items() if pattern.search(style))


def _collector(root: etree._Element, counts: Counter[str]) -> markup.TextCollector:
    for preformatted in root.iter("pre"):
        for element in preformatted.iter():
            element.text = element.text and element.text.replace("\n", markup.LINE_BREAK)
            if element is not preformatted:
                element.tail = element.tail and element.tail.replace("\n", markup.LINE_BREAK)
    has_content_area = bool(root.xpath("//main | //article"))
    return markup.TextCollector(partial(_role, has_content_area), counts)


def _role(has_content_area: bool, element: etree._Element) -> Role:
    tag = element.tag
    if element.get("role") in _FURNITURE_ROLES:
        return _FURNITURE
    meanings = f"{element.get('epub:type', '')} {element.get('role', '')}".split()
    for meaning in meanings:
        if role := _BOOK_ROLES.get(meaning.removeprefix("doc-")):
            return role
    if tag == "header" and has_content_area and not element.xpath(_IN_CONTENT_AREA):
        return _FURNITURE
    is_hidden = "hidden" in element.attrib or _INVISIBLE.search(element.get("style", ""))
    if is_hidden and tag != "body":
        return left_out("hidden passages")
    if tag == "pre" and element.find("code") is not None:
        return left_out("code blocks", BLOCK)
    if tag == "sup" and element.xpath("(a | parent::a)[starts-with(@href, '#')]"):
        return left_out("footnote marks")
    return _ROLES.get(tag, INLINE)


def swissdox_article(
    content: str, fields: dict[str, str], counts: Counter[str]
) -> tuple[str, dict[str, str]]:
    """An article's text under its headlines, and its metadata with `date` and `year`."""
    collector = markup.TextCollector(_swissdox_role, counts)

    def plain(cell: str) -> str:
        return collector.text_of(markup.parse_html(cell)).replace("\xad", "")

    meta = {name.lower(): value for name, value in fields.items()}
    headlines = {name: plain(meta[name]) for name in ("head", "subhead") if name in meta}
    time = meta.get("pubtime", "")
    dates = {"date": time[:10], "year": time[:4]} if time[:4].isdigit() else {}
    text = "\n\n".join(filter(None, [*headlines.values(), plain(content)]))
    return text, dates | fields | headlines


def _swissdox_role(element: etree._Element) -> Role:
    if element.tag != "a":
        return _SWISSDOX_ROLES.get(element.tag, INLINE)
    # The exports often lack the spaces around a link.
    previous = element.getprevious()
    before = (element.getparent().text if previous is None else previous.tail) or ""
    return Role(
        " " if before[-1:].isalnum() or before.endswith(tuple(".,:;!?")) else "",
        " " if (element.tail or "")[:1].isalnum() else "",
    )
