"""Word documents, with their tracked changes accepted: a file is a document."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from zipfile import BadZipFile

import docx
from docx.oxml.ns import qn
from lxml import etree

from kpx_spacy.readers import markup
from kpx_spacy.readers.markup import BLOCK, IGNORED, INLINE, NEW_LINE, Role, left_out, roles
from kpx_spacy.readers.source import Source, parsing
from kpx_spacy.readers.unpacking import check_office_file
from kpx_spacy.text.documents import Document

# Not `paragraph.text`, which misses tracked insertions, content controls and text boxes.
_ROLES = {
    **roles("tbl tc txbxContent", BLOCK),
    **roles("tab ptab", Role(" ")),
    "noBreakHyphen": Role("-"),
    "del": left_out("deleted passages"),
    "commentReference": left_out("comments"),
    **roles("br cr", NEW_LINE),
    **roles("footnoteReference endnoteReference", left_out("notes")),
    **roles("headerReference footerReference", left_out("page headers and footers")),
    **roles("pPr rPr sdtPr instrText moveFrom Fallback rt", IGNORED),
}
_CONTENTS = left_out("tables of contents and indexes", BLOCK)
_CONTENTS_STYLE = re.compile(r"toc ?(\d|heading)|index ?\d|table ?of ?figures", re.IGNORECASE)
_CONTENTS_FIELD = re.compile(r"\s*(TOC|INDEX)\b")
_PARAGRAPH = Role(after=BLOCK.after)
_HEADING_STYLE = re.compile(r"heading ?\d|subtitle", re.IGNORECASE)
_TITLE_STYLE = re.compile(r"heading ?1|title", re.IGNORECASE)
_RUN_LOOKS = {"b": "bold", "i": "italic", "u": "underline", "highlight": "underline"}
_OTHER_LOOKS = {"hyperlink": "link", "tc": "table"}
_NUMBERING = "{*}pPr/{*}numPr/{*}numId"
_OFF = ("0", "false", "off", "none")
_ON = ("1", "true", "on")


def read(source: Source) -> Iterator[Document]:
    faults = (BadZipFile, KeyError, ValueError, etree.XMLSyntaxError)
    with source.open_seekable() as stream, parsing("Word document", *faults):
        check_office_file(stream)
        document = docx.Document(stream)
        styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
    # A plain copy, since python-docx's elements answer `.text` with their children's.
    body = etree.fromstring(
        etree.tostring(document.element.body), etree.XMLParser(**markup.SAFE_XML)
    )
    source.log.left_out += Counter({str(_CONTENTS.counted_as): _empty_contents_fields(body)})
    collector = markup.TextCollector(_Roles(styles).role, source.log.left_out)
    looks_of = partial(_looks, styles) if source.wants_layout else None
    text, layout = collector.text_and_layout(body, looks_of)
    yield Document(source.name, text, layout=layout)


class _Roles:
    def __init__(self, styles: dict[str, etree._Element]) -> None:
        self._hidden_styles = {key for key, style in styles.items() if _is_hidden(style)}
        self._names = {key: _value(style, "{*}name") for key, style in styles.items()}

    def role(self, element: etree._Element) -> Role:
        name = markup.local_name(element)
        if name != "t":
            element.text = None  # such as a picture's position
        if name == "p":
            return self._paragraph_role(element)
        if name == "r" and self._is_hidden_run(element):
            return left_out("hidden passages")
        if name == "sdt" and _value(element, "{*}sdtPr//{*}docPartGallery") == "Table of Contents":
            return _CONTENTS
        if name == "fldSimple" and _CONTENTS_FIELD.match(element.get(qn("w:instr"), "")):
            return _CONTENTS
        return _ROLES.get(name, INLINE)

    def _paragraph_role(self, paragraph: etree._Element) -> Role:
        style = _value(paragraph, "{*}pPr/{*}pStyle")
        # A style's id is in the user's language, but its name is in English.
        if _CONTENTS_STYLE.fullmatch(self._names.get(style) or style):
            return _CONTENTS
        if style in self._hidden_styles:
            return left_out("hidden passages", BLOCK)
        # Once its mark is deleted, a paragraph goes on in the next.
        marks = map(markup.local_name, paragraph.iterfind("{*}pPr/{*}rPr/*"))
        return INLINE if {"del", "moveFrom"} & set(marks) else _PARAGRAPH

    def _is_hidden_run(self, run: etree._Element) -> bool:
        own = _is_hidden(run)
        return _value(run, "{*}rPr/{*}rStyle") in self._hidden_styles if own is None else own


def _looks(styles: dict[str, etree._Element], element: etree._Element) -> Iterator[str]:
    """A run's own formatting overrides its character style's."""
    name = markup.local_name(element)
    if name == "r":
        style = styles.get(_value(element, "{*}rPr/{*}rStyle"), element)
        settings = [*style.iterfind("{*}rPr/*"), *element.iterfind("{*}rPr/*")]
        is_on = {markup.local_name(s): s.get(qn("w:val")) not in _OFF for s in settings}
        yield from {look for tag, look in _RUN_LOOKS.items() if is_on.get(tag)}
    elif name == "p":
        style = styles.get(_value(element, "{*}pPr/{*}pStyle"), element)
        if _TITLE_STYLE.fullmatch(style_name := _value(style, "{*}name")):
            yield "title"
        elif _HEADING_STYLE.fullmatch(style_name):
            yield "heading"
        elif (_value(element, _NUMBERING) or _value(style, _NUMBERING)) not in ("", "0"):
            yield "list"
    elif name in _OTHER_LOOKS:
        yield _OTHER_LOOKS[name]


def _is_hidden(formatted: etree._Element) -> bool | None:
    """None where a run or style does not say."""
    vanish = formatted.find("{*}rPr/{*}vanish")
    return None if vanish is None else vanish.get(qn("w:val"), "1") in _ON


def _value(element: etree._Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(qn("w:val"), "")


def _empty_contents_fields(body: etree._Element) -> int:
    """A field runs from one mark to another, across paragraphs of any style."""
    texts: list[etree._Element] = []
    open_fields: list[tuple[int, list[str]]] = []  # where each starts, and its instruction
    n_emptied = 0
    for element in body.iter("{*}fldChar", "{*}instrText", "{*}t"):
        name, mark = markup.local_name(element), element.get(qn("w:fldCharType"))
        if name == "t":
            texts.append(element)
        elif mark == "begin":
            open_fields.append((len(texts), []))
        elif open_fields and name == "instrText":
            open_fields[-1][1].append(element.text or "")
        elif open_fields and mark == "end":
            start, instruction = open_fields.pop()
            if _CONTENTS_FIELD.match("".join(instruction)):
                n_emptied += 1
                while len(texts) > start:
                    texts.pop().text = None
    return n_emptied
