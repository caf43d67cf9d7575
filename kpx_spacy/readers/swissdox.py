"""Swissdox@LiRI exports: tables whose headlines and articles hold markup."""

from collections import Counter

from lxml import etree

from kpx_spacy.readers.markup import (
    BLOCK,
    INLINE,
    LINE_BREAK,
    PARAGRAPH_BREAK,
    Role,
    TextCollector,
    left_out,
    parse_html,
    roles,
)

_ROLES = {
    # Paragraphs, leads, crossheadings, legends and boxes.
    **roles("p ld zt lg ka div li tr td th h1 h2 h3 h4", BLOCK),
    **roles("au ur", left_out("author lines", PARAGRAPH_BREAK)),
    "br": Role(LINE_BREAK),
}


def read_article(
    content: str, fields: dict[str, str], counts: Counter[str]
) -> tuple[str, dict[str, str]]:
    """An article's text under its headlines, and its metadata with `date` and `year`."""

    def plain(markup: str) -> str:
        return TextCollector(_role, counts).text_of(parse_html(markup)).replace("\xad", "")

    meta = {name.lower(): value for name, value in fields.items()}
    headlines = {name: plain(meta[name]) for name in ("head", "subhead") if name in meta}
    time = meta.get("pubtime", "")
    dates = {"date": time[:10], "year": time[:4]} if time[:4].isdigit() else {}
    text = "\n\n".join(filter(None, [*headlines.values(), plain(content)]))
    return text, dates | fields | headlines


def _role(element: etree._Element) -> Role:
    if element.tag != "a":
        return _ROLES.get(element.tag, INLINE)
    # The exports often lack the spaces around a link.
    previous = element.getprevious()
    before = (element.getparent().text if previous is None else previous.tail) or ""
    return Role(
        " " if before[-1:].isalnum() or before.endswith(tuple(".,:;!?")) else "",
        " " if (element.tail or "")[:1].isalnum() else "",
    )
