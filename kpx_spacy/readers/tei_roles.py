"""What each TEI element means for the running text."""

import re

from lxml import etree

from kpx_spacy.readers.markup import (
    BLOCK,
    GLUE,
    IGNORED,
    INLINE,
    MID_WORD,
    PARAGRAPH_BREAK,
    SPACED,
    Role,
    left_out,
    local_name,
    roles,
)

_DIVISION = re.compile(r"div\d?")
_APPARATUS = left_out("title pages, cast lists and indexes", PARAGRAPH_BREAK)
_APPARATUS_TYPES = re.compile(
    r"title.?page|front|contents|toc|index|notes|bibliography|imprint|dramatis.personae",
    re.IGNORECASE,
)
_ROLES = {
    **roles("text front body back p ab s head lg sp u item label cell trailer byline", BLOCK),
    **roles("opener closer salute signed dateline epigraph argument postscript addrLine", BLOCK),
    **roles("l space pause", SPACED),
    **roles("standOff facsimile sourceDoc index figDesc desc interpGrp spanGrp linkGrp", IGNORED),
    **roles("titlePage castList listBibl", _APPARATUS),
    **roles("incident kinesic vocal writing", left_out("transcript asides", " ")),
    **roles("del surplus", left_out("deleted passages")),
    **roles("rdg rdgGrp", left_out("variant readings")),
    "teiHeader": left_out("TEI headers"),
    "note": left_out("notes"),
    "stage": left_out("stage directions", " "),
    "speaker": left_out("speaker labels", PARAGRAPH_BREAK),
    "fw": left_out("page headers and footers"),
    "gap": left_out("gaps", " "),
    "formula": left_out("formulas", " "),
    "include": left_out("included files"),
}
_PREFERRED = ("corr", "reg", "expan")


def is_division(element: etree._Element) -> bool:
    return bool(_DIVISION.fullmatch(local_name(element)))


def role_of(element: etree._Element) -> Role:
    name = local_name(element)
    if name in _ROLES:
        return _ROLES[name]
    if is_division(element):
        return _APPARATUS if _APPARATUS_TYPES.fullmatch(element.get("type", "")) else BLOCK
    if name in ("lb", "pb", "cb"):
        return Role(MID_WORD if element.get("break") == "no" else " " if name == "lb" else "")
    if name in ("w", "pc"):
        return _token_role(element)
    if name == "choice":  # its white space is only indentation
        element.text = None
        for reading in element:
            reading.tail = None
        return INLINE
    parent = element.getparent()
    parent_name = "" if parent is None else local_name(parent)
    if parent_name == "choice":
        best = min(parent, key=lambda reading: local_name(reading) not in _PREFERRED)
        return INLINE if element is best else left_out("variant readings")
    if name == "seg" and parent_name == "u" and not (parent.text or "").strip():
        return BLOCK  # parliamentary corpora's paragraphs
    return INLINE


def _token_role(token: etree._Element) -> Role:
    join = token.get("join")
    previous = token.getprevious()
    is_next_word = previous is not None and local_name(previous) == local_name(token) == "w"
    return Role(
        GLUE if join in ("left", "both") else " " if is_next_word else "",
        GLUE if join in ("right", "both") else "",
    )
