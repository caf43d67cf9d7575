"""OpenDocument text, with its tracked changes accepted: a file is a document."""

from collections.abc import Iterator
from functools import partial

from lxml import etree

from kpx_spacy.readers import markup
from kpx_spacy.readers.markup import BLOCK, IGNORED, INLINE, NEW_LINE, Role, left_out, roles
from kpx_spacy.readers.source import BrokenFile, Source
from kpx_spacy.readers.unpacking import office_archive
from kpx_spacy.text.documents import Document

_MANIFEST = "META-INF/manifest.xml"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE_NAME = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}name"
_HIDDEN = left_out("hidden passages")
_CONTENTS = left_out("tables of contents and indexes", BLOCK)
_ROLES = {
    **roles("p h", BLOCK),
    **roles("s tab", Role(" ")),
    **roles("table-of-content alphabetical-index illustration-index table-index", _CONTENTS),
    **roles("user-index object-index bibliography", _CONTENTS),
    **roles("change-info insertion forms number ruby-text binary-data desc script", IGNORED),
    "line-break": NEW_LINE,
    "hidden-text": _HIDDEN,
    "deletion": left_out("deleted passages"),
    "note": left_out("notes"),
    "annotation": left_out("comments"),
}


def read(source: Source) -> Iterator[Document]:
    with office_archive(source, "OpenDocument text", etree.XMLSyntaxError) as archive:
        if _MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_MANIFEST):
            raise BrokenFile("it needs a password")
        content = markup.xml_part(archive, "content.xml")
        named = ["styles.xml"] if "styles.xml" in archive.namelist() else []
        with_styles = [content, *(markup.xml_part(archive, name) for name in named)]
    body = content.find("{*}body/{*}text")
    if body is None:
        raise BrokenFile("not a readable OpenDocument text (it has no body)")
    hidden_styles = {
        properties.getparent().get(_STYLE_NAME, "")
        for part in with_styles
        for properties in part.iter("{*}text-properties")
        if properties.get(f"{_TEXT}display") == "none"
    }
    collector = markup.TextCollector(partial(_role, hidden_styles), source.log.left_out)
    yield Document(source.name, collector.text_of(body))


def _role(hidden_styles: set[str], element: etree._Element) -> Role:
    if element.get(f"{_TEXT}style-name") in hidden_styles:
        return _HIDDEN
    name = markup.local_name(element)
    if name == "section" and element.get(f"{_TEXT}display") == "none":
        return _HIDDEN
    if name == "title" and not element.tag.startswith(_TEXT):  # a picture's
        return IGNORED
    return _ROLES.get(name, INLINE)
